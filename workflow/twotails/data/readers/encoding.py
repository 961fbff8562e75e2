"""A text file, perhaps compressed: its encoding and its lines."""

import bz2
import codecs
import gzip
import lzma
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from twotails.errors import UserError

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SAMPLE_BYTES = 1 << 22
LONGEST_LINE = 100_000_000
# Added to the library's measure of mess, by which a few accents fit many code pages equally well.
HANDICAPS = {
    **dict.fromkeys(("utf_8", "utf_16", "utf_32"), 0.0),
    "cp1252": 1.0,
    **dict.fromkeys(("utf_16_le", "utf_16_be", "cp1251", "cp1253", "cp1255", "cp1256"), 1.1),
    **dict.fromkeys(("cp874", "cp932", "gb18030"), 1.1),
    **dict.fromkeys(("cp949", "cp950"), 1.12),
}


def suffix_of(path: Path) -> str:
    """That of `a.csv.gz` is `.csv`."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = codecs.lookup(encoding or _detect(self._first_bytes())).name
        self.warnings = []
        if not encoding and not self.encoding.startswith("utf"):
            self._refuse_mixed()
            self.warnings.append(
                f"{path.name} is not UTF-8 and was read as {self.encoding}. If accents or other "
                "letters look wrong, name its encoding in `encoding`."
            )

    def lines(self) -> Iterator[str]:
        """With their line ends, and without byte-order marks, which joined files have inside."""
        with self._open("rt", encoding=self.encoding, newline="") as file:
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise UserError(
                        f"{self.path} has a line past the limit of {LONGEST_LINE:,} characters. "
                        "Give each example a line of its own."
                    )
                yield line.removeprefix("\ufeff")

    def read(self, most: int) -> str:
        with self._open("rt", encoding=self.encoding, newline="") as file:
            return file.read(most).removeprefix("\ufeff")

    @contextmanager
    def _open(self, mode: str, **options: str) -> Iterator[IO]:
        opener = OPENERS.get(self.path.suffix.lower(), open)
        try:
            with opener(self.path, mode, **options) as file:
                yield file
        except UnicodeError as error:
            raise self._invalid() from error
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None):  # The system's fault, and not the file's.
                raise
            raise UserError(f"{self.path} cannot be unpacked ({error}). Fetch it again.") from error

    def _first_bytes(self) -> bytes:
        with self._open("rb") as file:
            head = file.read(SAMPLE_BYTES)
        # Cut between characters: in every encoding, a byte below "0" ends one.
        ends = (end for end in range(len(head), 0, -4) if head[end - 1] < ord("0"))
        return head[: next(ends, None)] if len(head) == SAMPLE_BYTES else head

    def _refuse_mixed(self) -> None:
        """A code page would garble every accent of a UTF-8 file that has a few stray bytes."""
        text = self._first_bytes().decode(errors="replace")
        if text.count("\ufffd") < (len(text) - len(text.encode("ascii", "ignore"))) * 0.4:
            self.encoding = "utf-8"
            raise self._invalid()

    def _invalid(self) -> UserError:
        return UserError(
            f"{self.path}: line {self._first_bad_line()} is not valid {self.encoding}. "
            "Save it as UTF-8, or name its encoding in `encoding`."
        )

    def _first_bad_line(self) -> int:
        # The decoder reads ahead, so the line being read when it fails is an earlier one.
        with self._open("rt", encoding=self.encoding, errors="replace") as file:
            with suppress(UnicodeError):
                return next((n for n, line in enumerate(file, start=1) if "\ufffd" in line), 1)
            return 1


def _detect(head: bytes) -> str:
    matches = from_bytes(
        head, cp_isolation=list(HANDICAPS), threshold=math.inf, preemptive_behaviour=False
    )
    mess = {name: m.chaos + HANDICAPS[name] for m in matches for name in m.could_be_from_charset}
    return min(mess, key=mess.__getitem__, default="utf_8")

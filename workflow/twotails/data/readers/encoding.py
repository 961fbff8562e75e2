"""The encoding of a text file, and its lines."""

import codecs
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from twotails.errors import UserError

SAMPLE_LINES = 200
WESTERN = "cp1252"
FIX = "Save it as UTF-8, or name its encoding in `encoding`."


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = codecs.lookup(encoding or _detect(path)).name
        self.warnings = []
        if not encoding and not self.encoding.startswith("utf"):
            self.warnings.append(
                f"{path.name} is not UTF-8 and was read as {self.encoding}. If accents or other "
                "letters look wrong, name its encoding in `encoding`."
            )

    def lines(self) -> Iterator[str]:
        """With their line ends, and without byte-order marks, which joined files have inside."""
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield from (line.removeprefix("\ufeff") for line in file)
        except UnicodeError as error:
            raise UserError(f"{self.path} is not valid {self.encoding} text. {FIX}") from error


def _detect(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(4096)
        if b"\0" not in sample:  # Else UTF-16 or UTF-32, whose lines cannot be cut as bytes.
            file.seek(0)
            # The first accent may come after any number of plain lines.
            sample = b"".join(islice(filter(_is_not_utf8, file), SAMPLE_LINES))
    if not sample:
        return "utf-8"
    matches = from_bytes(sample)
    # A few accents fit many code pages equally well, and Windows-1252 is by far the most used.
    if b"\0" not in sample and _could_be_western(sample):
        return WESTERN
    if not (best := matches.best()):
        raise UserError(f"{path} is not text in an encoding that can be recognised. {FIX}")
    return best.encoding


def _is_not_utf8(line: bytes) -> bool:
    return not line.isascii() and line.decode(errors="ignore").encode() != line


def _could_be_western(sample: bytes) -> bool:
    return bool(from_bytes(sample, cp_isolation=[WESTERN]))

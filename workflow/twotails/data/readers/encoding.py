"""The encoding of a text file, and its lines."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from twotails.errors import UserError

SAMPLE_LINES = 200
WESTERN = "cp1252"
# Bytes that Windows-1252 leaves undefined, or a run of letters as in other scripts.
NOT_WESTERN = re.compile(rb"[\x81\x8d\x8f\x90\x9d]|(?!(.)\1\1)[\x80-\xff]{6}")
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
            raise UserError(
                f"{self.path}: line {self._first_bad_line()} is not valid {self.encoding}. {FIX}"
            ) from error

    def read(self, most: int) -> str:
        return "".join(self.lines())[:most]

    def _first_bad_line(self) -> int:
        # The decoder reads ahead, so the line being read when it fails is an earlier one.
        with suppress(UnicodeError), self.path.open(encoding=self.encoding, errors="replace") as f:
            return next((number for number, line in enumerate(f, start=1) if "\ufffd" in line), 1)
        return 1


def _detect(path: Path) -> str:
    with path.open("rb") as file:
        # This tells the Unicode encodings apart by their marks or zero bytes, in any text.
        if (unicode := json.detect_encoding(file.read(4))) != "utf-8":
            return unicode
        file.seek(0)
        # The first accent may come after any number of plain lines.
        accented = list(islice((line for line in file if not line.isascii()), SAMPLE_LINES))
    if not accented or sum(map(_is_utf8, accented)) > len(accented) / 2:
        return "utf-8"
    sample = b"".join(accented)
    # A few accents fit many code pages equally well, and statistics then pick one at random.
    # Windows-1252 is by far the most used, so it stands unless the bytes speak against it.
    if not NOT_WESTERN.search(sample):
        return WESTERN
    if not (best := from_bytes(sample).best()):
        raise UserError(f"{path} is not text in an encoding that can be recognised. {FIX}")
    return best.encoding


def _is_utf8(line: bytes) -> bool:
    return line.decode(errors="ignore").encode() == line

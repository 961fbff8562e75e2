"""fastText's format: a line of text for each example, with `__label__name` among its words."""

import re
from collections.abc import Iterator
from itertools import islice

from twotails.data.readers.encoding import TextFile
from twotails.data.readers.sheet import Row, Sheet

LABEL = re.compile(r"(?<!\S)__label__(\S+?)(?:\s*,)?(?:\s+|$)")


def is_fast_text(file: TextFile) -> bool:
    return bool(LABEL.search(next(filter(str.strip, file.lines()), "")))


class FastTextSheet(Sheet):
    def __init__(self, file: TextFile) -> None:
        super().__init__(file.path)
        self.file = file
        self.columns = ["text", "label"]
        self.layout = [f"fastText lines in {file.path.name}, {file.encoding}"]
        self.warnings = file.warnings

    def rows(self, columns: list[str]) -> Iterator[Row]:
        for line in filter(str.strip, self.file.lines()):
            labels = LABEL.findall(line)
            label = labels if len(labels) > 1 else "".join(labels)
            row = {"text": LABEL.sub("", line).strip(), "label": label}
            yield tuple(map(row.__getitem__, columns))

    def count(self, most: int | None = None) -> int:
        return sum(1 for _ in islice(filter(str.strip, self.file.lines()), most))

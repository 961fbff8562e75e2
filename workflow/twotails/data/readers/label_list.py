"""A file with one label on each line, for the embeddings in an array beside it."""

from collections.abc import Iterator
from itertools import islice

from twotails.data.readers import names
from twotails.data.readers.dialect import DELIMITERS
from twotails.data.readers.encoding import TextFile
from twotails.data.readers.sheet import Row, Sheet


def is_label_list(file: TextFile) -> bool:
    has_columns = any(mark in next(file.lines(), "") for mark in DELIMITERS)
    return not has_columns and any(file.path.parent.glob("*.npy"))


class LabelListSheet(Sheet):
    def __init__(self, file: TextFile) -> None:
        super().__init__(file.path)
        self.file, self.columns = file, ["label"]
        first, *rest = [line.strip() for line in islice(file.lines(), 200)] or [""]
        self.has_header = names.is_label_name(first) and first not in rest
        self.layout = [f"One label on each line of {file.path.name}, {file.encoding}"]
        self.warnings = file.warnings

    def rows(self, columns: list[str]) -> Iterator[Row]:
        lines = islice(filter(str.strip, self.file.lines()), int(self.has_header), None)
        return ((line.strip().strip('"'),) for line in lines)

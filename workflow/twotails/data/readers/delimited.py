"""CSV and TSV. Cells are text as written, so "NA" and "null" are never taken for gaps."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from twotails.config.data import Data
from twotails.data.readers.dialect import DELIMITERS, detect_dialect
from twotails.data.readers.encoding import TextFile
from twotails.data.readers.sheet import MAX_CELL_CHARACTERS, Sheet
from twotails.errors import UserError


class DelimitedSheet(Sheet):
    def __init__(self, path: Path, settings: Data) -> None:
        super().__init__(path)
        self.file = TextFile(path, settings.encoding)
        self.dialect = detect_dialect(self.file, settings.label_column)
        _, self.header = next(self._records())
        self.columns = [
            name.strip() or f"column {number}" for number, name in enumerate(self.header, start=1)
        ]
        separators = DELIMITERS[self.dialect.delimiter]
        self.layout = [f"Table in {path.name}, {self.file.encoding}, separated by {separators}"]
        if self.dialect.lines_above_header:
            self.layout.append(f"The header is on line {self.dialect.lines_above_header + 1}")
        if not self.dialect.has_quoting:
            self.layout.append("Quotation marks are read as text")
        self.warnings = self.file.warnings

    def rows(self, columns: list[str]) -> Iterator[tuple[Any, ...]]:
        places = [self.place_of[name] for name in columns]
        width = len(self.columns)
        for line, cells in self._records():
            if cells == self.header:  # It recurs in files that were joined.
                continue
            if "".join(cells[width:]).strip():
                raise UserError(
                    f"{self.origin}: line {line} has {len(cells)} cells, and the header has "
                    f"{width}. Put quotes around cells that hold the separator."
                )
            cells += [""] * (width - len(cells))
            yield tuple(cells[place] for place in places)

    def to_arrow(self) -> pa.Table:
        columns = zip(*self.rows(self.columns), strict=True)
        return pa.table([pa.array(cells, pa.string()) for cells in columns], names=self.columns)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not empty, each with the line on which it starts."""
        reader = self.dialect.reader(self.file.lines())
        line = first_line = self.dialect.lines_above_header + 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            if "field limit" in str(error):
                raise UserError(
                    f"{self.origin}: line {line} has a cell of more than the limit of "
                    f"{MAX_CELL_CHARACTERS:,} characters. Shorten it, or close its quote."
                ) from error
            raise UserError(
                f"{self.origin}: line {line} has a stray or unclosed quote ({error}). "
                'Put quotes around the whole cell, and write each quote inside it as "".'
            ) from error

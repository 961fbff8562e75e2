"""How a CSV or TSV file is written: its delimiter, its header's place and its use of quotes."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from twotails.data.readers import names
from twotails.data.readers.encoding import TextFile
from twotails.data.readers.sheet import MAX_CELL_CHARACTERS
from twotails.errors import UserError

DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
SAMPLE_LINES = 200
MOST_TITLE_LINES = 30
QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')

csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    lines_above_header: int
    has_quoting: bool = True
    has_space_after_delimiter: bool = False

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Any:
        """Yields the header first."""
        return csv.reader(
            islice(lines, self.lines_above_header, None),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE,
            skipinitialspace=self.has_space_after_delimiter,
            strict=strict,
        )


def detect_dialect(file: TextFile, label_column: str | None) -> Dialect:
    """`csv.Sniffer` is misled by titles, and by the commas and apostrophes of ordinary prose."""
    head = list(islice(file.lines(), SAMPLE_LINES))
    if not any(line.strip() for line in head):
        raise UserError(f"{file.path} is empty. Point to a table with examples.")
    label_names = {"label", names.plain(label_column or "label")}
    readings = [
        reading for delimiter in DELIMITERS if (reading := _try(head, delimiter, label_names))
    ]
    if not readings:
        raise UserError(
            f"{file.path} has no header with two or more columns. Give it a column of inputs and "
            "one of labels, separated by commas, semicolons or tabs."
        )
    _, dialect = max(readings, key=lambda reading: reading[0])
    if dialect.delimiter == "\t":
        return replace(dialect, has_quoting=_tsv_has_quoting(file, dialect))
    return dialect


def _try(head: list[str], delimiter: str, label_names: set[str]) -> tuple[tuple, Dialect] | None:
    """The header that this delimiter gives, and a score for how well the lines below fit it."""
    rows = [_split(line, delimiter) for line in head]
    filled = {number: row for number, row in enumerate(rows) if "".join(row).strip()}
    possible = [n for n, row in filled.items() if sum(bool(cell.strip()) for cell in row) > 1]
    possible = [number for number in possible if number <= MOST_TITLE_LINES]
    if not possible:
        return None
    [(usual_width, _)] = Counter(len(r) for r in filled.values() if len(r) > 1).most_common(1)
    named = [number for number in possible if _has_usual_names(rows[number], label_names)]
    full = [number for number in possible if len(rows[number]) >= usual_width]
    header = (named or full or possible)[0]
    widths = [len(row) for number, row in filled.items() if number >= header]
    fit = widths.count(widths[0]) / len(widths)
    is_spaced = all(cell.startswith(" ") for cell in rows[header][1:])
    dialect = Dialect(delimiter, header, has_space_after_delimiter=is_spaced)
    return (bool(named), fit, -header), dialect


def _split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):  # A cell past the limit is refused later, with its line.
        return next(csv.reader([line], delimiter=delimiter), [])
    return []


def _has_usual_names(row: list[str], label_names: set[str]) -> bool:
    cells = {names.plain(cell) for cell in row if len(cell) < 100}
    return bool(cells & label_names) or len(cells & names.USUAL_NAMES) > 1


def _tsv_has_quoting(file: TextFile, dialect: Dialect) -> bool:
    """Spreadsheets and pandas quote cells in a TSV; GLUE and many scripts write quotes as text."""
    lines = islice(file.lines(), dialect.lines_above_header, None)
    header = next(lines)
    is_well_quoted, is_one_line_a_row = True, True
    for line in (line for source in ([header], lines) for line in source if '"' in line):
        cells = line.rstrip("\r\n").split("\t")
        is_one_line_a_row &= len(cells) == header.count("\t") + 1
        is_well_quoted &= all(QUOTED_CELL.fullmatch(cell.strip()) for cell in cells if '"' in cell)
    if is_one_line_a_row:
        return is_well_quoted
    try:  # Quotes may enclose tabs or line breaks, if the whole file can be read that way.
        for _ in dialect.reader(file.lines()):
            pass
    except csv.Error:
        return False
    return True

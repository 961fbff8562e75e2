"""How a CSV or TSV file is written: its delimiter, its header's place and its use of quotes."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from twotails.config.data import Data
from twotails.data.readers.encoding import TextFile
from twotails.data.readers.header import find_first_row
from twotails.data.readers.limits import MAX_CELL_CHARACTERS, MOST_EXAMPLES, require_few_columns
from twotails.errors import UserError

DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
SAMPLE_LINES, SAMPLE_CHARACTERS = 200, 2_000_000
MORE_LINES_FOR_QUOTES, MOST_LINES_FOR_QUOTES = 10_000, MOST_EXAMPLES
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


def detect_dialect(file: TextFile, settings: Data) -> Dialect:
    """`csv.Sniffer` is misled by titles, and by the commas and apostrophes of ordinary prose."""
    head, length = [], 0
    for line in islice(file.lines(), SAMPLE_LINES):
        head.append(line)
        if (length := length + len(line)) > SAMPLE_CHARACTERS:
            break
    if not any(line.strip() for line in head):
        raise UserError(f"{file.path} is empty. Point to a table with examples.")
    require_few_columns(file.path, max(map(head[0].count, DELIMITERS)) + 1)
    readings = [reading for delimiter in DELIMITERS if (reading := _try(head, delimiter, settings))]
    if not readings:
        raise UserError(
            f"{file.path} has no header with two or more columns. Give it a column of inputs and "
            "one of labels, separated by commas, semicolons or tabs."
        )
    _, dialect = max(readings, key=lambda reading: reading[0])
    if dialect.delimiter == "\t":
        most = settings.first + MORE_LINES_FOR_QUOTES if settings.first else MOST_LINES_FOR_QUOTES
        return replace(dialect, has_quoting=_tsv_has_quoting(file, dialect, most))
    return dialect


def _try(head: list[str], delimiter: str, settings: Data) -> tuple[tuple, Dialect] | None:
    """The header that this delimiter gives, and a score for how well the lines below fit it."""
    rows = [_split(line, delimiter) for line in head]
    if not (found := find_first_row(rows, settings)):
        return None
    header, is_named = found
    widths = [len(row) for row in rows[header:] if "".join(row).strip()]
    fit = widths.count(widths[0]) / len(widths)
    is_spaced = all(cell.startswith(" ") for cell in rows[header][1:])
    dialect = Dialect(delimiter, header, has_space_after_delimiter=is_spaced)
    return (is_named, fit, -header), dialect


def _split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):  # A cell past the limit is refused later, with its line.
        return next(csv.reader([line], delimiter=delimiter), [])
    return []


def _tsv_has_quoting(file: TextFile, dialect: Dialect, most_lines: int) -> bool:
    """Spreadsheets and pandas quote cells in a TSV; GLUE and many scripts write quotes as text."""
    lines = islice(file.lines(), dialect.lines_above_header, most_lines)
    header = next(lines)
    is_well_quoted, is_one_line_a_row = True, True
    for line in (line for source in ([header], lines) for line in source if '"' in line):
        cells = line.rstrip("\r\n").split("\t")
        is_one_line_a_row &= len(cells) == header.count("\t") + 1
        is_well_quoted &= all(QUOTED_CELL.fullmatch(cell.strip()) for cell in cells if '"' in cell)
    if is_one_line_a_row:
        return is_well_quoted
    try:  # Quotes may enclose tabs or line breaks, if the whole file can be read that way.
        for _ in islice(dialect.reader(file.lines()), most_lines):
            pass
    except csv.Error:
        return False
    return True

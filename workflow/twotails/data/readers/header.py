"""Where a grid of cells has its header, and whether it has one."""

from collections import Counter
from pathlib import Path
from statistics import median

from twotails.config.data import Data
from twotails.data.readers import names
from twotails.data.readers.files import kind_of_file
from twotails.data.readers.profile import SENTENCE_WORDS, count_words, is_number
from twotails.data.readers.wording import name_some
from twotails.errors import UserError

MOST_TITLE_LINES = 30
OUTER_COLUMNS = 50  # Of a wide table, those at either end tell enough.

NO_HEADER = "The first row is an example, so the columns are named 'column 1', 'column 2', ..."

Grid = list[list[str]]


def find_first_row(rows: Grid, settings: Data) -> tuple[int, bool] | None:
    """The place of the first row below any titles, and whether it has the usual column names."""
    top = enumerate(rows[: MOST_TITLE_LINES + 1])
    possible = [number for number, row in top if sum(bool(cell.strip()) for cell in row) > 1]
    if not possible:
        return None
    widths = Counter(len(row) for row in rows if len(row) > 1 and any(map(str.strip, row)))
    [(usual_width, _)] = widths.most_common(1)
    label_names = {"label", names.plain(settings.label_column or "label")}
    named = [number for number in possible if _has_usual_names(rows[number], label_names)]
    full = [number for number in possible if len(rows[number]) >= usual_width]
    return (named or full or possible)[0], bool(named)


def name_columns(rows: Grid, origin: Path, settings: Data) -> tuple[list[str], list[str] | None]:
    """The columns' names and the header as written, if the first of `rows` is one."""
    has_header = _is_header(rows, origin, settings) if settings.header is None else settings.header
    cells = rows[0] if has_header else [""] * len(rows[0])
    columns = [cell.strip() or f"column {number}" for number, cell in enumerate(cells, start=1)]
    return columns, rows[0] if has_header else None


def _outer(row: list[str]) -> list[str]:
    return row[:OUTER_COLUMNS] + row[OUTER_COLUMNS:][-OUTER_COLUMNS:]


def _has_usual_names(row: list[str], label_names: set[str]) -> bool:
    cells = {names.plain(cell) for cell in _outer(row) if len(cell) < 100}
    return bool(cells & label_names) or len(cells & names.USUAL_NAMES) > 1


def _is_header(rows: Grid, origin: Path, settings: Data) -> bool:
    """A header differs from the cells below it. It recurs whole in files that were joined."""
    first = rows[0]
    below = [_outer(row) for row in rows[1:] if len(row) == len(first) and row != first]
    numbers = [cell.strip() for cell in first if is_number(cell)]
    if not below or (len(numbers) > 2 and numbers[:3] in (["0", "1", "2"], ["1", "2", "3"])):
        return True
    columns = zip(_outer(first), zip(*below, strict=True), strict=True)
    signs = {
        _sign(cell.strip(), [c.strip() for c in cells if c.strip()]) for cell, cells in columns
    }
    if "name" in signs or not signs & {"value", "doubt"}:
        return True
    if "value" in signs:
        return False
    if settings.label_column in [cell.strip() for cell in first]:
        return True
    raise UserError(
        f"{origin} is ambiguous: its first row, {name_some(first)}, could be a header or an "
        "example. Set `header` to true if it names the columns, or else to false."
    )


def _sign(cell: str, below: list[str]) -> str | None:
    """What a column's first cell seems to be."""
    if not cell or not below:
        return None
    if cell in below:
        return "value" if len(set(below)) < 0.9 * len(below) or len(below) < 10 else "doubt"
    if names.plain(cell[:100]) in names.USUAL_NAMES:
        return "name"
    if all(map(is_number, below)):
        return "doubt" if is_number(cell) else "name"
    if kind_of_file(cell) or cell.startswith("["):
        return "value"
    if median(map(count_words, below)) >= SENTENCE_WORDS:
        return "doubt" if count_words(cell) >= SENTENCE_WORDS else None
    return None

"""What every table format offers. Nothing here holds a whole column of inputs in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from twotails.errors import UserError

SAMPLE_ROWS, SAMPLE_LENGTH = 100, 50_000_000
MAX_CELL_CHARACTERS = 1_000_000
MOST_CHARACTERS_HELD = 500_000_000

Row = tuple[Any, ...]


class Sheet(ABC):
    def __init__(self, origin: Path) -> None:
        self.origin = origin
        self.columns: list[str] = []
        self.class_names: dict[str, list[str]] = {}
        """For columns of class numbers, the names that the file declares."""
        self.declared_kinds: dict[str, str] = {}
        """For columns whose type alone tells what they hold."""
        self.attached: set[str] = set()
        """Columns from arrays beside the table, which are its inputs only if it has none."""
        self.split: str | None = None
        """The one that its name speaks of."""
        self.layout: list[str] = []
        self.warnings: list[str] = []

    @abstractmethod
    def rows(self, columns: list[str]) -> Iterator[Row]:
        """The cells of these columns, for one data row after another."""

    @abstractmethod
    def to_arrow(self) -> pa.Table: ...

    def count(self, most: int | None = None) -> int:
        """The number of rows. Counting may stop at `most`."""
        return sum(1 for _ in islice(self.rows(self.columns[:1]), most))

    def folder_of(self, position: int) -> Path:
        """The folder that a row's image path is relative to."""
        return self.origin.parent

    def rows_at(self, columns: list[str], positions: np.ndarray) -> Iterator[Row]:
        """`positions` ascend."""
        rows, last = self.rows(columns), -1
        for position in positions.tolist():
            yield (
                next(rows)
                if position == last + 1
                else next(islice(rows, position - last - 1, None))
            )
            last = position

    def read(self, columns: list[str], positions: np.ndarray | None = None) -> dict[str, list[Any]]:
        """For short cells, such as labels and ids."""
        cells: dict[str, list[Any]] = {name: [] for name in columns}
        rows = self.rows(list(cells)) if positions is None else self.rows_at(list(cells), positions)
        held = 0
        while batch := list(islice(rows, SAMPLE_ROWS)):
            for name, column in zip(cells, zip(*batch, strict=True), strict=True):
                lengths = [len(cell) for cell in column if isinstance(cell, str | bytes)]
                if max(lengths, default=0) > MAX_CELL_CHARACTERS:
                    raise self.too_long(name)
                if (held := held + sum(lengths)) > MOST_CHARACTERS_HELD:
                    raise UserError(
                        f"{self.origin}: its labels and ids pass the limit of "
                        f"{MOST_CHARACTERS_HELD:,} characters in all. Shorten those in {name!r}."
                    )
                cells[name] += column
        return cells

    def too_long(self, column: str) -> UserError:
        return UserError(
            f"{self.origin}: the column {column!r} has a cell of more than the limit of "
            f"{MAX_CELL_CHARACTERS:,} characters. Shorten it or remove its row."
        )

    @cached_property
    def place_of(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.columns)}

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, and fewer of them where they are large."""
        rows, length = [], 0
        for row in islice(self.rows(self.columns), SAMPLE_ROWS):
            rows.append(row)
            if (length := length + sum(map(_length, row))) > SAMPLE_LENGTH:
                break
        return rows

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        """The filled cells of the first rows."""
        return {
            name: [row[place] for row in self.head if not is_blank(row[place])]
            for name, place in self.place_of.items()
        }


def _length(cell: Any) -> int:
    """A short cell counts as 100 characters, for the time that it takes to look at."""
    if isinstance(cell, dict):
        return sum(map(_length, cell.values()))
    return 100 + (len(cell) if isinstance(cell, str | bytes | list | np.ndarray) else 0)


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (isinstance(cell, float) and cell != cell)

"""What every table format offers. Nothing here holds a whole column of inputs in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

SAMPLE_ROWS = 100
MAX_CELL_CHARACTERS = 1_000_000


class Sheet(ABC):
    def __init__(self, origin: Path) -> None:
        self.origin = origin
        self.columns: list[str] = []
        self.class_names: dict[str, list[str]] = {}
        """For columns of class numbers, the names that the file declares."""
        self.declared_kinds: dict[str, str] = {}
        """For columns whose type alone tells what they hold."""
        self.layout: list[str] = []
        self.warnings: list[str] = []

    @abstractmethod
    def rows(self, columns: list[str]) -> Iterator[tuple[Any, ...]]:
        """The cells of these columns, for one data row after another."""

    @abstractmethod
    def to_arrow(self) -> pa.Table: ...

    def folder_of(self, position: int) -> Path:
        """The folder that a row's image path is relative to."""
        return self.origin.parent

    def read(self, columns: list[str], limit: int | None = None) -> dict[str, list[Any]]:
        cells: dict[str, list[Any]] = {name: [] for name in columns}
        for row in islice(self.rows(list(cells)), limit):
            for values, cell in zip(cells.values(), row, strict=True):
                values.append(cell)
        return cells

    def cells_at(self, column: str, positions: np.ndarray) -> Iterator[tuple[int, Any]]:
        wanted = set(positions.tolist())
        rows = islice(self.rows([column]), max(wanted, default=-1) + 1)
        return ((position, row[0]) for position, row in enumerate(rows) if position in wanted)

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        """The filled cells of the first rows, for all columns but those known to hold images."""
        columns = [name for name in self.columns if self.declared_kinds.get(name) != "image"]
        head = self.read(columns, SAMPLE_ROWS)
        return {name: [cell for cell in head[name] if not is_blank(cell)] for name in columns}


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (isinstance(cell, float) and cell != cell)

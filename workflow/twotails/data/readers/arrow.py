"""A table that is in memory already, or in one of Arrow's own files."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from twotails.data.readers.parquet import class_names_in, declared_kinds_in, rows_of
from twotails.data.readers.sheet import Row, Sheet
from twotails.errors import UserError


class ArrowSheet(Sheet):
    """Image paths are relative to the folder of `origin`, which also names it in messages."""

    def __init__(self, table: pa.Table, origin: Path, layout: str) -> None:
        super().__init__(origin)
        self.table = table
        self.columns = table.column_names
        self.class_names = class_names_in(table.schema)
        self.declared_kinds = declared_kinds_in(table.schema)
        self.layout = [f"{layout}, {len(table):,} rows"]

    def rows(self, columns: list[str]) -> Iterator[Row]:
        for batch in self.table.select(columns).to_batches():
            yield from rows_of(batch, columns)

    def rows_at(self, columns: list[str], positions: np.ndarray) -> Iterator[Row]:
        if len(positions) > len(self.table) / 2:  # Taking them would copy most of the table.
            return super().rows_at(columns, positions)
        return ArrowSheet(self.table.select(columns).take(positions), self.origin, "").rows(columns)

    def count(self, most: int | None = None) -> int:
        return len(self.table)

    def to_arrow(self) -> pa.Table:
        return self.table


def open_arrow(path: Path) -> ArrowSheet:
    """Feather's format, or the stream that Hugging Face's `save_to_disk` writes."""
    try:
        file = pa.memory_map(os.fsencode(path))
        open_reader = pa.ipc.open_file if file.read_at(6, 0) == b"ARROW1" else pa.ipc.open_stream
        return ArrowSheet(open_reader(file).read_all(), path, f"Arrow in {path.name}")
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} cannot be read as Arrow ({error}). Save it again.") from error

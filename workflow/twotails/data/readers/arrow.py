"""A table that is in memory already."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from twotails.data.readers.parquet import BATCH_ROWS, cells_of, class_names_in, declared_kinds_in
from twotails.data.readers.sheet import Sheet


class ArrowSheet(Sheet):
    """Image paths are relative to the folder of `origin`, which also names it in messages."""

    def __init__(self, table: pa.Table, origin: Path, layout: str) -> None:
        super().__init__(origin)
        self.table = table
        self.columns = table.column_names
        self.class_names = class_names_in(table.schema)
        self.declared_kinds = declared_kinds_in(table.schema)
        self.layout = [f"{layout}, {len(table):,} rows"]

    def rows(self, columns: list[str]) -> Iterator[tuple[Any, ...]]:
        for batch in self.table.select(columns).to_batches(BATCH_ROWS):
            yield from zip(*map(cells_of, batch.columns), strict=True)

    def to_arrow(self) -> pa.Table:
        return self.table

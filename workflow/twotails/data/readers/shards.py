"""Several files as one table. Folders named `column=value`, as Hive has them, add columns."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from twotails.data.readers.sheet import Row, Sheet
from twotails.data.readers.wording import printable
from twotails.errors import UserError

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class ShardedSheet(Sheet):
    def __init__(self, shards: list[Sheet]) -> None:
        super().__init__(Path(os.path.commonpath([shard.origin for shard in shards])))
        self.shards, first = shards, shards[0]
        self.describe_like(first)
        self.partitions = [_partition(shard, self.origin) for shard in shards]
        self.columns += self.partitions[0]
        for shard, partition in zip(shards, self.partitions, strict=True):
            is_alike = {*shard.columns, *partition} == set(self.columns)
            if not is_alike or shard.class_names != first.class_names:
                raise UserError(
                    f"{shard.origin} has other columns or class names than {first.origin.name}, so "
                    "they are not shards of one table. Name one file, or move the odd one away."
                )
        self.layout[0] = f"{len(shards):,} shards, the first being: {self.layout[0]}"
        self.warnings = [warning for shard in shards for warning in shard.warnings]

    def rows(self, columns: list[str]) -> Iterator[Row]:
        for number in range(len(self.shards)):
            yield from self._rows_of(number, columns, None)

    def rows_at(self, columns: list[str], positions: np.ndarray) -> Iterator[Row]:
        start = 0
        for number, shard in enumerate(self.shards):
            if not len(positions := positions[positions >= start]):
                return
            end = start + shard.count(int(positions[-1]) + 1 - start)
            yield from self._rows_of(number, columns, positions[positions < end] - start)
            start = end

    def count(self, most: int | None = None) -> int:
        total = 0
        for shard in self.shards:
            if most is None or total < most:
                total += shard.count(most and most - total)
        return total

    def folder_of(self, position: int) -> Path:
        return self.shards[position and bisect_right(self._ends, position)].origin.parent

    def to_arrow(self) -> pa.Table:
        tables = []
        for shard, partition in zip(self.shards, self.partitions, strict=True):
            table = shard.to_arrow()
            for name, value in partition.items():
                table = table.append_column(name, pa.array([value] * len(table), pa.string()))
            tables.append(table)
        try:
            return pa.concat_tables(tables, promote_options="permissive")
        except pa.ArrowException:  # A column's type differs between the files.
            return super().to_arrow()

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(shard.count() for shard in self.shards))

    def _rows_of(self, number: int, columns: list[str], at: np.ndarray | None) -> Iterator[Row]:
        shard, partition = self.shards[number], self.partitions[number]
        own = [name for name in columns if name not in partition] or shard.columns[:1]
        rows = shard.rows(own) if at is None else shard.rows_at(own, at)
        if own == columns:
            return rows
        named = (dict(zip(own, row, strict=True)) | partition for row in rows)
        return (tuple(map(cells.get, columns)) for cells in named)


def _partition(shard: Sheet, root: Path) -> dict[str, str | None]:
    folders = shard.origin.relative_to(root).parts[:-1]
    pairs = (map(unquote, printable(name).split("=", 1)) for name in folders if "=" in name)
    return {
        column: None if value == HIVE_NULL else value
        for column, value in pairs
        if column not in shard.columns
    }

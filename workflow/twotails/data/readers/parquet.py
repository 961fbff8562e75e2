"""Parquet files and shards, with the class names that Hugging Face stores in them."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from twotails.data.readers.sheet import Sheet
from twotails.errors import UserError

BATCH_ROWS = 256
BUFFER_BYTES = 1 << 20  # Without a buffer, Arrow loads a row group's whole column at once.


class ParquetSheet(Sheet):
    def __init__(self, shards: list[Path]) -> None:
        super().__init__(shards[0] if len(shards) == 1 else shards[0].parent)
        self.shards = shards
        schemas, lengths = zip(*map(_read_footer, shards), strict=True)
        self.ends = list(accumulate(lengths))
        self.columns = schemas[0].names
        self.class_names = class_names_in(schemas[0])
        self.declared_kinds = declared_kinds_in(schemas[0])
        for shard, schema in zip(shards, schemas, strict=True):
            if set(schema.names) != set(self.columns) or class_names_in(schema) != self.class_names:
                raise UserError(
                    f"{shard} has other columns or class names than {shards[0].name}, so they are "
                    "not shards of one table. Name one file, or move the odd one away."
                )
        more = f" and {len(shards) - 1} more" if len(shards) > 1 else ""
        self.layout = [f"Parquet, {self.ends[-1]:,} rows in {shards[0].name}{more}"]

    def rows(self, columns: list[str]) -> Iterator[tuple[Any, ...]]:
        for shard in self.shards:
            with _open(shard) as file:
                # One reader over many row groups would keep memory for each of them.
                for group in range(file.num_row_groups):
                    for batch in file.iter_batches(BATCH_ROWS, [group], columns, use_threads=False):
                        yield from zip(*(cells_of(batch[name]) for name in columns), strict=True)

    def to_arrow(self) -> pa.Table:
        tables = []
        for shard in self.shards:
            with _open(shard) as file:
                tables.append(file.read())
        return pa.concat_tables(tables, promote_options="permissive")

    def folder_of(self, position: int) -> Path:
        return self.shards[bisect_right(self.ends, position)].parent


@contextmanager
def _open(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=BUFFER_BYTES, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise UserError(
            f"{path} cannot be read as Parquet ({error}). Download or export it again."
        ) from error


def _read_footer(path: Path) -> tuple[pa.Schema, int]:
    with _open(path) as file:
        return file.schema_arrow, file.metadata.num_rows


def class_names_in(schema: pa.Schema) -> dict[str, list[str]]:
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            name: [str(class_name) for class_name in feature["names"]]
            for name, feature in features.items()
            if name in schema.names and isinstance(feature, dict) and feature.get("names")
        }
    except (TypeError, KeyError, ValueError, AttributeError):
        return {}


def declared_kinds_in(schema: pa.Schema) -> dict[str, str]:
    return {field.name: kind for field in schema if (kind := _kind_of(field.type))}


def _kind_of(kind: pa.DataType) -> str | None:
    if pa.types.is_struct(kind) and {field.name for field in kind} == {"bytes", "path"}:
        return "image"
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return "image"
    return "features" if _is_list_of_floats(kind) else None


def _is_list_of_floats(kind: pa.DataType) -> bool:
    is_list = isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
    return is_list and pa.types.is_floating(kind.value_type)


def cells_of(column: pa.Array) -> Any:
    if _is_list_of_floats(column.type):  # As array views, not a Python object for each number.
        return column.to_numpy(zero_copy_only=False)
    return column.to_pylist()

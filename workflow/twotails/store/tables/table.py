"""A kind of Parquet table: one schema, a format version, checked reads and atomic writes."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from twotails.errors import UserError
from twotails.store.files import atomic

METADATA_KEY = b"twotails"
LARGEST_PIECE = 2**22
ADDED_KEY = b"added_in_version"

Rows: TypeAlias = pd.DataFrame | pa.Table | Mapping[str, Any]
Notes = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Table:
    """`notes` are facts about a table as a whole, kept as JSON in its metadata."""

    name: str
    schema: pa.Schema
    version: int = 1

    def write(self, path: Path, rows: Rows, notes: Notes | None = None) -> None:
        with self.appending(path, notes) as append:
            append(rows)

    def empty(self) -> pd.DataFrame:
        return self.schema.empty_table().to_pandas()

    @contextmanager
    def appending(self, path: Path, notes: Notes | None = None) -> Iterator[Callable[[Rows], None]]:
        """Write a table piece by piece. The file appears when the block ends without an error."""
        header = {"table": self.name, "version": self.version, "notes": notes or {}}
        schema = self.schema.with_metadata({METADATA_KEY: json.dumps(header, sort_keys=True)})
        # Floats hardly repeat, and looking for repeats takes most of the time of writing them.
        repeating = [field.name for field in schema if field.type in (pa.string(), pa.int32())]
        with (
            atomic(path) as draft,
            pq.ParquetWriter(draft, schema, compression="zstd", use_dictionary=repeating) as writer,
        ):
            yield lambda rows: writer.write_table(self.conform(rows), LARGEST_PIECE)

    def read(self, path: Path, columns: list[str] | None = None) -> pd.DataFrame:
        return self.read_arrow(path, columns).to_pandas()

    def read_arrow(self, path: Path, columns: list[str] | None = None) -> pa.Table:
        with self._open(path) as file:
            return self._fill(file.read(columns), columns)

    def batches(
        self, path: Path, size: int, columns: list[str] | None = None, span: range | None = None
    ) -> Iterator[pa.RecordBatch]:
        """Of all the rows, or of those in `span`."""
        with self._open(path) as file:
            wanted, start = range(file.metadata.num_rows) if span is None else span, 0
            # One reader over many row groups would keep memory for each of them.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(size, [group], columns, use_threads=False):
                    part = batch[max(wanted.start - start, 0) : max(wanted.stop - start, 0)]
                    start += len(batch)
                    if len(part):
                        yield self._fill(part, columns)

    def pieces(self, path: Path) -> Iterator[pa.Table]:
        """As they were appended."""
        with self._open(path) as file:
            for group in range(file.num_row_groups):
                yield self._fill(file.read_row_group(group), None)

    def read_where(self, path: Path, column: str, value: int) -> pd.DataFrame:
        """Skips the pieces that hold no such row."""
        with self._open(path) as file:
            at, groups = file.schema_arrow.get_field_index(column), range(file.num_row_groups)
            spans = [file.metadata.row_group(group).column(at).statistics for group in groups]
            wanted = [g for g in groups if not spans[g] or spans[g].min <= value <= spans[g].max]
            rows = self._fill(file.read_row_groups(wanted), None).to_pandas()
        return rows[rows[column] == value]

    def count(self, path: Path) -> int:
        with self._open(path) as file:
            return file.metadata.num_rows

    def notes(self, path: Path) -> Notes:
        with self._open(path) as file:
            return _header(file).get("notes", {})

    def _fill(self, rows: Any, columns: list[str] | None) -> Any:
        """Add the columns that an older file lacks."""
        for field in self.schema:
            if field.name in (columns or self.schema.names) and field.name not in rows.schema.names:
                rows = rows.append_column(field, pa.nulls(len(rows), field.type))
        return rows

    def conform(self, rows: Rows) -> pa.Table:
        names = rows.column_names if isinstance(rows, pa.Table) else list(rows)
        columns = {
            field.name: _to_arrow(rows[field.name], field.type)
            for field in self.schema
            if field.name in names or not field.nullable
        }
        length = len(next(iter(columns.values())))
        arrays = [columns.get(field.name, pa.nulls(length, field.type)) for field in self.schema]
        return pa.Table.from_arrays(arrays, schema=self.schema)

    @contextmanager
    def _open(self, path: Path) -> Iterator[pq.ParquetFile]:
        if not path.is_file():
            raise UserError(f"{path} is missing. Run the audit or the workflow again to write it.")
        try:
            file = pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20)
        except (pa.ArrowInvalid, OSError) as error:
            raise UserError(f"{path} is damaged ({error}). Delete it and run again.") from error
        with file:
            self._check(path, file)
            yield file

    def _check(self, path: Path, file: pq.ParquetFile) -> None:
        header = _header(file)
        if header.get("table") != self.name:
            raise UserError(f"{path} is not a {self.name} table written by twotails.")
        if header["version"] > self.version:
            raise UserError(
                f"{path} has format version {header['version']}, and this twotails reads up to "
                f"version {self.version}. Upgrade twotails."
            )
        found = {field.name: field.type for field in file.schema_arrow}
        for field in self.schema:
            if found.get(field.name) != field.type and first_version(field) <= header["version"]:
                raise UserError(
                    f"{path} lacks the {field.type} column {field.name!r}. Delete it and run again."
                )


def first_version(field: pa.Field) -> int:
    return int((field.metadata or {}).get(ADDED_KEY, 1))


def _header(file: pq.ParquetFile) -> dict[str, Any]:
    return json.loads((file.schema_arrow.metadata or {}).get(METADATA_KEY, "{}"))


def _to_arrow(values: Any, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = pa.array(values, from_pandas=True) if len(values) else pa.array([], kind)
    if values.null_count == len(values):
        return pa.nulls(len(values), kind)
    return values.cast(kind)

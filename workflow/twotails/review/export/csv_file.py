"""Write a table as CSV."""

import csv
import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa

from twotails.data.readers.wording import name_some
from twotails.review.export.cleaned import LABEL_COLUMNS
from twotails.review.spreadsheet import escape

BATCH_ROWS = 4096


def write_csv(table: pa.Table, path: Path, *, verbatim: bool) -> list[str]:
    """Returns what the user should be told."""
    others = [field for field in table.schema if field.name not in LABEL_COLUMNS]
    binary = [field.name for field in others if _holds_bytes(field.type)]
    table = table.drop_columns(binary)
    escaped, is_ascii = 0, True
    with TemporaryFile("w+", encoding="utf-8", newline="") as body:
        writer = csv.writer(body)
        for row in _rows(table):
            cells = list(map(_as_text, row))
            safe = cells if verbatim else list(map(escape, cells))
            escaped += sum(before != after for before, after in zip(cells, safe, strict=True))
            is_ascii = is_ascii and all(map(str.isascii, cells))
            writer.writerow(safe)
        body.seek(0)
        # Without a byte-order mark, Excel reads accents in the system's code page.
        encoding = "utf-8" if verbatim or is_ascii else "utf-8-sig"
        with path.open("w", encoding=encoding, newline="") as file:
            shutil.copyfileobj(body, file)

    notes = []
    if escaped:
        notes.append(
            f"Escaped {escaped:,} cell(s) with a leading ' so that a spreadsheet does not run "
            "them as formulas. For a program, use --verbatim or Parquet."
        )
    if binary:
        notes.append(f"CSV cannot hold the bytes in {name_some(binary)}; Parquet keeps them.")
    return notes


def _rows(table: pa.Table) -> Iterator[Sequence[Any]]:
    yield table.column_names
    for batch in table.to_batches(BATCH_ROWS):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def _holds_bytes(kind: pa.DataType) -> bool:
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return True
    return any(_holds_bytes(kind.field(number).type) for number in range(kind.num_fields))

"""The user's table in full, for writing it out again with corrected labels."""

from dataclasses import dataclass

import pyarrow as pa

from twotails.config.data import Data
from twotails.data.readers.columns import choose_columns
from twotails.data.readers.formats import open_sheet
from twotails.data.readers.locate import data_files, locate
from twotails.data.readers.sheet import Sheet
from twotails.data.readers.table import example_ids


@dataclass(frozen=True)
class SourceTable:
    table: pa.Table
    """Every row and column, whatever was skipped or sampled. CSV and TSV cells are text."""
    example_ids: list[str]
    """One for each row."""
    label_column: str
    class_names: list[str] | None
    """Where the label column holds class numbers, the label that each stands for."""


def read_source_table(settings: Data) -> SourceTable | None:
    """None for an image folder or the digits."""
    source = locate(settings.path, settings) if settings.path else None
    if not isinstance(source, dict):
        return None
    return source_table(open_sheet(data_files(source), settings), settings)


def source_table(sheet: Sheet, settings: Data) -> SourceTable:
    columns = choose_columns(sheet, settings)
    label = columns.of["label"]
    ids = example_ids(sheet, columns, sheet.read([label, columns.of.get("id", label)]))
    return SourceTable(sheet.to_arrow(), ids, label, sheet.class_names.get(label))

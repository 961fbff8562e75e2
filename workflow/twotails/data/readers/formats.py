"""The table formats, known by their file names."""

from pathlib import Path

from twotails.config.data import Data
from twotails.data.readers.delimited import DelimitedSheet
from twotails.data.readers.json_lines import JsonLinesSheet
from twotails.data.readers.parquet import ParquetSheet
from twotails.data.readers.sheet import Sheet
from twotails.data.readers.wording import name_some
from twotails.errors import UserError

PARQUET = (".parquet", ".pq")
DELIMITED = (".csv", ".tsv", ".tab")
JSON_LINES = (".jsonl", ".ndjson")


def is_table(path: Path) -> bool:
    """Files named `.txt` and `.json` are seldom data, so they are read only when named."""
    return path.suffix.lower() in PARQUET + DELIMITED + JSON_LINES and path.is_file()


def open_sheet(files: list[Path], settings: Data) -> Sheet:
    sheet = _open(files, settings)
    if repeated := sorted({name for name in sheet.columns if sheet.columns.count(name) > 1}):
        raise UserError(
            f"{sheet.origin} is ambiguous: it has several columns named {name_some(repeated)}. "
            "Rename all but one."
        )
    if not sheet.columns or next(sheet.rows(sheet.columns[:1]), None) is None:
        raise UserError(f"{sheet.origin} holds no data rows. Point to a table with examples.")
    return sheet


def _open(files: list[Path], settings: Data) -> Sheet:
    if all(file.suffix.lower() in PARQUET for file in files):
        return ParquetSheet(files)
    path, suffix = files[0], files[0].suffix.lower()
    if len(files) > 1:
        raise UserError(
            f"{path.parent} holds several tables: {name_some(file.name for file in files)}. "
            "Name the file to read instead of the folder."
        )
    if suffix in (*DELIMITED, ".txt"):
        return DelimitedSheet(path, settings)
    if suffix in (*JSON_LINES, ".json"):
        return JsonLinesSheet(path, settings)
    raise UserError(
        f"{path} is not of a type that twotails reads. Give a folder of images, or a table "
        "saved as .csv, .tsv, .jsonl or .parquet."
    )

"""How much is read. Each limit is checked before the work that it guards."""

import zipfile
from pathlib import Path

from twotails.errors import UserError

MOST_EXAMPLES = 1_000_000  # The later stages hold every example's features in memory.
MOST_ROWS_TO_NARROW = 5_000_000
MOST_CLASSES = 100_000
MOST_COLUMNS = 50_000
MAX_CELL_CHARACTERS = 1_000_000
MOST_CHARACTERS_HELD = 200_000_000


def too_many_examples(origin: object) -> UserError:
    return UserError(
        f"{origin} holds more than the limit of {MOST_EXAMPLES:,} examples. "
        "Audit a sample with `limit`."
    )


def too_long(origin: Path, column: str) -> UserError:
    return UserError(
        f"{origin}: the column {column!r} has a cell of more than the limit of "
        f"{MAX_CELL_CHARACTERS:,} characters. Shorten it or remove its row."
    )


def require_few_columns(origin: Path, count: int) -> None:
    if count > MOST_COLUMNS:
        raise UserError(
            f"{origin} has {count:,} columns, and the limit is {MOST_COLUMNS:,}. Leave some out, "
            "or save embeddings as one column of lists."
        )


def require_small_archive(path: Path, most_bytes: int) -> None:
    """For formats that are unpacked into memory whole."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    else:
        size = path.stat().st_size
    if size > most_bytes:
        raise UserError(
            f"{path} unpacks to more than the limit of {most_bytes:,} bytes. Save it as Parquet."
        )

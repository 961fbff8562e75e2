"""Every row of the user's data, whether it is a table or class folders."""

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from twotails.config.data import Data
from twotails.data.readers.digits import list_digits
from twotails.data.readers.folder import ClassFolders
from twotails.data.readers.listing import Listing
from twotails.data.readers.locate import locate
from twotails.data.readers.source import SourceTable, read_source_table


@dataclass(frozen=True)
class Source:
    rows: SourceTable
    places: tuple[Path, ...] = ()
    """Where the data and its test set lie."""
    folder: ClassFolders | None = None
    files: dict[str, Path] = field(default_factory=dict)
    """Of class folders: the file of each row."""


def read_source(data: Data) -> Source:
    folder = locate(data.path, data) if data.path else None
    places = tuple(Path(given) for given in (data.path, data.test) if given)
    if isinstance(folder, ClassFolders):
        files = (folder.root.joinpath(*parts) for parts in folder.data_files())
        rows = _as_table(folder.list_data())
        return Source(rows, places, folder, dict(zip(rows.example_ids, files, strict=True)))
    return Source(read_source_table(data) or _as_table(list_digits()), places)


def _as_table(listing: Listing) -> SourceTable:
    labels = pa.array(listing.rows["label"], pa.string(), from_pandas=True)
    ids = listing.rows["example_id"].tolist()
    return SourceTable(pa.table({"label": labels}), ids, "label", None)

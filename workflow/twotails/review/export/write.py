"""Write the cleaned table and, for an image folder, its folder of links."""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from twotails.data.readers.formats import PARQUET
from twotails.review.export.changes import DROPPED
from twotails.review.export.cleaned import with_class_names
from twotails.review.export.csv_file import write_csv
from twotails.review.export.links import make_links, place_images
from twotails.review.export.source import Source
from twotails.store.files import atomic

SUFFIXES = (".csv", *PARQUET)
DROPPED_COLUMNS = ["label", "change_reason", "verdict", "p_mislabeled"]


def write_export(
    table: pa.Table,
    source: Source,
    changes: pd.DataFrame,
    *,
    merges: dict[str, str],
    to: Path,
    links: Path,
    verbatim: bool,
) -> list[str]:
    """Returns what the user should be told."""
    notes = [f"Wrote {table.num_rows:,} rows to {to}."]
    with ExitStack() as drafts:  # None appears unless all could be written.
        draft = drafts.enter_context(atomic(to))
        if source.folder:
            places = place_images(source.folder, source.files, changes, merges)
            make_links(places, drafts.enter_context(atomic(links)))
            notes.append(f"Linked {len(places):,} files into {links}.")
            start = Path(os.path.relpath(links, to.parent))
            paths = [start / places[source.files[each]] for each in table["example_id"].to_pylist()]
            table = table.add_column(2, "path", pa.array(map(_as_text, paths), pa.string()))
        if to.suffix.lower() in PARQUET:
            _write_parquet(table, draft)
        else:
            if source.rows.class_names and not pa.types.is_string(table["label"].type):
                table = with_class_names(table, source.rows.class_names)
            notes += write_csv(table, draft, verbatim=verbatim)
        dropped = changes.loc[changes["change"] == DROPPED, DROPPED_COLUMNS].reset_index()
        if len(dropped):
            listing = drafts.enter_context(atomic(dropped_list_of(to)))
            write_csv(pa.Table.from_pandas(dropped), listing, verbatim=verbatim)
            notes.append(f"Listed the dropped rows in {dropped_list_of(to)}.")
    if dropped.empty:
        dropped_list_of(to).unlink(missing_ok=True)  # That of an export which this one replaces.
    return notes


def _write_parquet(table: pa.Table, path: Path) -> None:
    """Parquet cannot hold an object that is `{}` in every row, so its column becomes JSON text."""
    for place, field in enumerate(table.schema):
        if "struct<>" in str(field.type):
            cells = table[place].to_pylist()
            texts = [None if cell is None else json.dumps(cell, default=str) for cell in cells]
            table = table.set_column(place, field.name, pa.array(texts, pa.string()))
    with path.open("wb") as file:  # Arrow takes only names that are UTF-8.
        pq.write_table(table, file)


def dropped_list_of(to: Path) -> Path:
    return to.with_name(f"{to.name}.dropped.csv")


def _as_text(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")

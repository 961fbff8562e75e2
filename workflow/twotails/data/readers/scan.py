"""Decode the inputs of a listing, a batch at a time, and store those that are sound."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from joblib import cpu_count

from twotails.data.readers.listing import Listing, skipped_rows
from twotails.data.readers.sheet import MAX_CELL_CHARACTERS
from twotails.errors import UserError
from twotails.modalities.base import Modality, TooLargeError, UnusableError
from twotails.modalities.registry import MODALITIES
from twotails.progress import Progress
from twotails.store.stored import Stored
from twotails.store.tables.data import INPUTS

MOST_THREADS = 8  # Each may hold one decoded image of the largest size.


@dataclass(frozen=True)
class Scan:
    examples: pd.DataFrame
    """The listing's usable rows, with their `content_hash`."""
    skipped: pd.DataFrame
    layout: list[str]
    warnings: list[str]
    files: list[str] = field(default_factory=list)
    """The image files that were looked for."""


def scan(listing: Listing, inputs: Stored | None) -> Scan:
    """Fills the `inputs` table, where one is given."""
    labelled, modality = listing.labelled(), MODALITIES[listing.kind]
    pending = zip(labelled["example_id"], listing.load(labelled.index.to_numpy()), strict=True)
    progress = Progress("example", len(labelled))
    check = partial(_check, listing)
    hashes, reasons, files = [], [], []
    with _appending(inputs, listing.kind) as append, _mapping(modality) as map_rows:
        while batch := list(islice(pending, modality.rows_at_once)):
            checked = list(map_rows(check, batch))
            append([row for row in checked if "reason" not in row])
            hashes += [row.get("content_hash") for row in checked]
            reasons += [row.get("reason") for row in checked]
            files += [str(content) for _, content in batch if isinstance(content, Path)]
            progress.advance(len(batch))
    rows = listing.rows.copy()
    rows.loc[labelled.index, "reason"] = pd.Series(reasons, labelled.index, dtype=object)
    rows["content_hash"] = pd.Series(hashes, labelled.index, dtype=object)
    return Scan(
        rows[rows["reason"].isna()], skipped_rows(rows), listing.layout, listing.warnings, files
    )


def _check(listing: Listing, example: tuple[str, Any]) -> dict[str, Any]:
    example_id, content = example
    if isinstance(content, UnusableError):
        return {"reason": str(content)}
    try:
        for cell in content if isinstance(content, tuple) else (content,):
            if isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS:
                raise TooLargeError(f"more than the limit of {MAX_CELL_CHARACTERS:,} characters")
        stored = MODALITIES[listing.kind].check(content, listing.vector_length)
    except UnusableError as error:
        return {"reason": str(error)}
    except TooLargeError as error:
        raise UserError(
            f"{listing.origin}: example {example_id!r} has {error}. Make it smaller or remove it."
        ) from error
    return {"example_id": example_id, **stored}


@contextmanager
def _mapping(modality: Modality) -> Iterator[Callable[..., Iterator[Any]]]:
    if not modality.decodes_in_threads:
        yield map
        return
    with ThreadPoolExecutor(min(cpu_count(), MOST_THREADS)) as pool:
        yield pool.map


@contextmanager
def _appending(
    inputs: Stored | None, kind: str
) -> Iterator[Callable[[list[dict[str, Any]]], None]]:
    if inputs is None:
        yield lambda rows: None
        return
    with inputs.appending({"kind": kind}) as append:
        yield lambda rows: append(pa.Table.from_pylist(rows, INPUTS.schema)) if rows else None

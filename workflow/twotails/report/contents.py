"""The images or texts of chosen examples."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from twotails.store.tables.data import INPUTS

BATCH_ROWS = 512


def read_contents(inputs: Path, example_ids: Iterable[str]) -> Iterator[dict[str, Any]]:
    """The wanted rows of the inputs table, which may be too large to read whole."""
    ids = INPUTS.read_arrow(inputs, ["example_id"])["example_id"]
    is_wanted = pc.is_in(ids, pa.array(list(example_ids), pa.string())).combine_chunks()
    start = 0
    for batch in INPUTS.batches(inputs, BATCH_ROWS, ["example_id", "path", "image", "text"]):
        yield from batch.filter(is_wanted.slice(start, len(batch))).to_pylist()
        start += len(batch)

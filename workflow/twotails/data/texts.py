"""The texts of an inputs table, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

from twotails.store.tables.data import INPUTS


def text_batches(*inputs: Path) -> Iterator[list[str]]:
    for path in inputs:
        for batch in INPUTS.batches(path, 1024, ["text"]):
            yield batch["text"].to_pylist()

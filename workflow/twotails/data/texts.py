"""The texts of an inputs table, a batch at a time."""

from collections.abc import Iterator

from twotails.store.stored import Stored


def text_batches(*inputs: Stored) -> Iterator[list[str]]:
    for table in inputs:
        for batch in table.batches(1024, ["text"]):
            yield batch["text"].to_pylist()

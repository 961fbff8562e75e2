"""Embeddings as a network takes them."""

from collections.abc import Iterator

import numpy as np

from twotails.data.neighbours import centred_unit_length
from twotails.store.stored import Stored
from twotails.store.tables.vectors import to_matrix

ROWS_AT_ONCE = 4096
FEW_DIMENSIONS = 16


def vector_batches(data: Stored, test: Stored) -> Iterator[np.ndarray]:
    """Centred on the data's mean and of one length, with values of about 1."""

    def read(table: Stored) -> Iterator[np.ndarray]:
        for batch in table.batches(ROWS_AT_ONCE, ["features"]):
            yield to_matrix(batch["features"]).astype(np.float64)

    count = len(data)
    centre = sum(batch.sum(axis=0) for batch in read(data)) / count
    radius = (sum(np.square(batch - centre).sum() for batch in read(data)) / count) ** 0.5
    for table in (data, test):
        for batch in read(table):
            centred = batch - centre
            if centred.shape[1] < FEW_DIMENSIONS:
                # Here a vector's length matters; one more coordinate turns it into an angle.
                centred = np.column_stack([centred, np.full(len(centred), 2 * radius)])
            yield centred_unit_length(centred, np.zeros(1)) * np.float32(centred.shape[1] ** 0.5)

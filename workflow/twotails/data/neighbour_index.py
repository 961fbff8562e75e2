"""Approximate neighbours: faiss sorts the rows into cells, and a query visits the closest.

All the visitors of a cell meet its rows in one matrix product. faiss's own index takes one query
at a time, and so mostly waits for memory.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from math import ceil, sqrt

import faiss
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from twotails.data.smallest import places_of_smallest

ROWS_AT_ONCE = 16_384
VALUES_AT_ONCE = 2**22
TRAINING_ROWS_PER_CELL, TRAINING_ROUNDS = 20, 10


class NeighbourIndex:
    def __init__(
        self, features: np.ndarray, units: np.ndarray, among: np.ndarray, compared: int
    ) -> None:
        self.features, self.units = features, units
        cells = round(sqrt(len(among)))
        self.visited = min(ceil(compared * cells / len(among)), cells)
        sample = np.random.default_rng(0).permutation(among)[: TRAINING_ROWS_PER_CELL * cells]
        means = faiss.Kmeans(
            features.shape[1],
            cells,
            niter=TRAINING_ROUNDS,
            spherical=True,
            min_points_per_centroid=1,
        )
        means.train(features[sample])
        self.centres = means.centroids
        homes = self._closest_cells(among, 1)[:, 0]
        self.members = {cell: among[places] for cell, places in _places_of(homes).items()}

    def search(
        self, queries: np.ndarray, count: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yields queries, neighbours and distances, unsorted. No answer is infinitely far."""
        for chunk in _chunks(queries, VALUES_AT_ONCE // (self.visited * count)):
            yield chunk, *self._search(chunk, count)

    def _search(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        visits = _places_of(self._closest_cells(queries, self.visited).ravel())
        neighbours = np.zeros((len(queries) * self.visited, count), dtype=np.int32)
        distances = np.full(neighbours.shape, np.inf, dtype=np.float32)

        def visit(cell: int) -> None:
            members = self.members[cell]
            kept, rows = min(count, len(members)), self.features[members]
            for places in _chunks(visits[cell], VALUES_AT_ONCE // len(members)):
                visitors = queries[places // self.visited]
                apart = 1 - self.features[visitors] @ rows.T
                apart[self.units[visitors, None] == self.units[members]] = np.inf
                closest = places_of_smallest(apart, kept)
                neighbours[places, :kept] = members[closest]
                distances[places, :kept] = np.take_along_axis(apart, closest, axis=1)

        with ThreadPoolExecutor(faiss.omp_get_max_threads()) as pool, threadpool_limits(1, "blas"):
            list(pool.map(visit, visits.keys() & self.members.keys()))
        found, apart = neighbours.reshape(len(queries), -1), distances.reshape(len(queries), -1)
        closest = places_of_smallest(apart, count)
        return np.take_along_axis(found, closest, 1), np.take_along_axis(apart, closest, 1)

    def _closest_cells(self, rows: np.ndarray, count: int) -> np.ndarray:
        apart = (-(self.features[chunk] @ self.centres.T) for chunk in _chunks(rows, ROWS_AT_ONCE))
        if count == 1:
            return np.concatenate([each.argmin(axis=1, keepdims=True) for each in apart])
        return np.concatenate([places_of_smallest(each, count) for each in apart])


def _places_of(cells: np.ndarray) -> dict[int, np.ndarray]:
    return pd.Series(cells).groupby(cells).indices


def _chunks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    size = max(size, 1)
    return [rows[start : start + size] for start in range(0, len(rows), size)]

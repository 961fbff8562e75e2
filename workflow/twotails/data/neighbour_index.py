"""Approximate neighbours: faiss sorts the rows into cells, and a query visits the closest."""

from collections.abc import Iterator
from math import ceil, sqrt

import faiss
import numpy as np
import pandas as pd

ROWS_AT_ONCE = 16_384
TRAINING_ROWS_PER_CELL = 20
# A unit up to this size is dropped from the answers; a larger one gets a search of its own.
SMALL_UNIT = 8


class NeighbourIndex:
    def __init__(
        self, features: np.ndarray, units: np.ndarray, among: np.ndarray, compared: int
    ) -> None:
        self.features, self.units, self.among = features, units, among
        cells, dimensions = round(sqrt(len(among))), features.shape[1]
        self.visited = ceil(compared * cells / len(among))
        self.index = faiss.index_factory(dimensions, f"IVF{cells},Flat", faiss.METRIC_INNER_PRODUCT)
        self.index.cp.min_points_per_centroid = 1
        sample = np.random.default_rng(0).permutation(among)[: TRAINING_ROWS_PER_CELL * cells]
        self.index.train(features[sample])
        for rows in _chunks(among):
            self.index.add_with_ids(features[rows], rows.astype(np.int64))

    def search(
        self, queries: np.ndarray, count: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yields queries, neighbours and distances. What is no answer is infinitely far."""
        members = pd.Series(self.among).groupby(self.units[self.among])
        sizes = members.size().reindex(self.units[queries], fill_value=0).to_numpy()
        for chunk in _chunks(self._by_cell(queries[sizes <= SMALL_UNIT])):
            yield self._search(chunk, count + SMALL_UNIT, None)
        in_large = queries[sizes > SMALL_UNIT]
        for unit, asking in pd.Series(in_large).groupby(self.units[in_large]):
            own = faiss.IDSelectorBatch(members.get_group(unit).to_numpy(np.int64))
            for chunk in _chunks(asking.to_numpy()):
                yield self._search(chunk, count, faiss.IDSelectorNot(own))

    def _by_cell(self, queries: np.ndarray) -> np.ndarray:
        """Queries of one cell visit much the same rows, which then stay in the CPU's cache."""
        cells = [self.index.quantizer.assign(self.features[rows], 1) for rows in _chunks(queries)]
        return queries[np.argsort(np.concatenate(cells)[:, 0], kind="stable")] if cells else queries

    def _search(
        self, queries: np.ndarray, count: int, allowed: faiss.IDSelector | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        options = faiss.SearchParametersIVF(nprobe=self.visited, sel=allowed)
        cosines, neighbours = self.index.search(self.features[queries], count, params=options)
        is_answer = (neighbours >= 0) & (self.units[neighbours] != self.units[queries, None])
        return queries, neighbours, np.where(is_answer, 1 - cosines, np.float32(np.inf))


def _chunks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE)]

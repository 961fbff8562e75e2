"""Nearest neighbours in feature space: exact among few, and through an index among many."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from twotails.data.smallest import places_of_smallest

EXACT_UP_TO = 20_000
SIMILARITIES_AT_ONCE = 2**22
ROWS_AT_ONCE = 16_384
# Past EXACT_UP_TO, about this many rows are compared with each query.
COMPARED = 3000

Found = tuple[np.ndarray, np.ndarray, np.ndarray]


def centred_unit_length(features: np.ndarray, centre: np.ndarray | None = None) -> np.ndarray:
    centre = features.mean(axis=0, dtype=np.float64) if centre is None else centre
    result = np.empty(features.shape, dtype=np.float32)
    for start in range(0, len(features), ROWS_AT_ONCE):
        centred = features[start : start + ROWS_AT_ONCE] - centre
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        result[start : start + ROWS_AT_ONCE] = centred / np.maximum(lengths, 1e-30)
    return result


def nearest(
    features: np.ndarray,
    units: np.ndarray,
    queries: np.ndarray,
    *,
    count: int,
    among: np.ndarray | None = None,
    compared: int = COMPARED,
) -> pd.DataFrame:
    """For each row number in `queries`, the nearest rows of other units, `among` some or all.

    `features` have unit length. Columns: `query`, `neighbour`, `rank` from 1, cosine `distance`.
    """
    among = np.arange(len(features)) if among is None else among
    count = min(count, len(among))
    if len(among) <= EXACT_UP_TO:
        found = _search_all(features, units, queries, among, count)
    else:
        found = _search_index(features, units, queries, among, count, compared)
    asked, neighbours, distances = (np.concatenate(part) for part in zip(*found, strict=True))
    in_order = np.argsort(asked, kind="stable")
    is_found = np.isfinite(distances[in_order])
    columns = {
        "query": np.broadcast_to(asked[in_order, None].astype(np.int32), is_found.shape),
        "neighbour": neighbours.astype(np.int32)[in_order],
        "rank": np.broadcast_to(np.arange(1, count + 1, dtype=np.int32), is_found.shape),
        "distance": distances[in_order],
    }
    return pd.DataFrame({name: values[is_found] for name, values in columns.items()}, copy=False)


def _search_all(
    features: np.ndarray, units: np.ndarray, queries: np.ndarray, among: np.ndarray, count: int
) -> Iterator[Found]:
    """Yields queries, and their neighbours and distances, each of shape (queries, count)."""
    candidates, candidate_units = features[among], units[among]
    step = max(1, SIMILARITIES_AT_ONCE // len(among))
    for start in range(0, len(queries), step):
        chunk = queries[start : start + step]
        distances = features[chunk] @ candidates.T
        np.subtract(1, distances, out=distances)
        distances[units[chunk, None] == candidate_units] = np.inf
        neighbours = places_of_smallest(distances, count)
        distances = np.take_along_axis(distances, neighbours, axis=1)
        yield chunk, *_closest_first(among[neighbours], distances, count)


def _search_index(
    features: np.ndarray,
    units: np.ndarray,
    queries: np.ndarray,
    among: np.ndarray,
    count: int,
    compared: int,
) -> Iterator[Found]:
    from twotails.data.neighbour_index import NeighbourIndex  # Most audits need no faiss.

    index, lonely = NeighbourIndex(features, units, among, compared), []
    for chunk, neighbours, distances in index.search(queries, count):
        neighbours, distances = _closest_first(neighbours, distances, count)
        is_served = np.isfinite(distances[:, -1])
        lonely.append(chunk[~is_served])
        yield chunk[is_served], neighbours[is_served], distances[is_served]
    # All that lies around these is their own unit, so they look through a sample of the rest.
    unserved, rng = np.concatenate(lonely), np.random.default_rng(0)
    order = rng.permutation(among)
    sample = order[pd.Series(order).groupby(units[order]).cumcount().argsort(kind="stable")]
    yield from _search_all(features, units, unserved, sample[:EXACT_UP_TO], count)


def _closest_first(
    neighbours: np.ndarray, distances: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(neighbours, order, 1), np.take_along_axis(distances, order, 1)

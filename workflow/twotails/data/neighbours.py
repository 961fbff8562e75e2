"""Nearest neighbours in feature space."""

import numpy as np
import pandas as pd

SIMILARITIES_AT_ONCE = 2**24


def centred_unit_length(features: np.ndarray, centre: np.ndarray | None = None) -> np.ndarray:
    centred = features - (features.mean(axis=0, dtype=np.float64) if centre is None else centre)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return (centred / np.maximum(lengths, 1e-30)).astype(np.float32)


def nearest(
    features: np.ndarray,
    units: np.ndarray,
    queries: np.ndarray,
    *,
    count: int,
    among: np.ndarray | None = None,
) -> pd.DataFrame:
    """For each row number in `queries`, the nearest rows of other units, `among` some or all.

    `features` have unit length. Columns: `query`, `neighbour`, `rank` from 1, cosine `distance`.
    """
    among = np.arange(len(features)) if among is None else among
    candidates, candidate_units = features[among], units[among]
    count = min(count, len(among))
    step = max(1, SIMILARITIES_AT_ONCE // len(among))
    found = []
    for start in range(0, len(queries), step):
        chunk = queries[start : start + step]
        distances = 1 - features[chunk] @ candidates.T
        distances[units[chunk, None] == candidate_units] = np.inf
        neighbours = np.argpartition(distances, count - 1, axis=1)[:, :count]
        distances = np.take_along_axis(distances, neighbours, axis=1)
        order = np.argsort(distances, axis=1, kind="stable")
        piece = {
            "query": np.repeat(chunk, count),
            "neighbour": among[np.take_along_axis(neighbours, order, axis=1).ravel()],
            "rank": np.tile(np.arange(1, count + 1), len(chunk)),
            "distance": np.take_along_axis(distances, order, axis=1).ravel(),
        }
        found.append(pd.DataFrame(piece))
    pairs = pd.concat(found, ignore_index=True)
    return pairs[np.isfinite(pairs["distance"])]

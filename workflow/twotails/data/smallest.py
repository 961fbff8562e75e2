"""The smallest few of each row of a matrix."""

import numpy as np

BUNDLE = 16


def places_of_smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Shape (rows, count), unsorted.

    They all lie in the `count` bundles of columns with the smallest minima, and taking a minimum
    is tens of times quicker than partitioning.
    """
    rows, columns = values.shape
    bundles = columns // BUNDLE
    if bundles <= 2 * count:
        return np.argpartition(values, count - 1, axis=1)[:, :count].copy()
    bundled = bundles * BUNDLE
    minima = values[:, :bundled].reshape(rows, BUNDLE, bundles).min(axis=1)
    members = places_of_smallest(minima, count)[..., None] + bundles * np.arange(BUNDLE)
    left_over = np.broadcast_to(np.arange(bundled, columns), (rows, columns - bundled))
    places = np.hstack([members.reshape(rows, count * BUNDLE), left_over])
    best = places_of_smallest(np.take_along_axis(values, places, axis=1), count)
    return np.take_along_axis(places, best, axis=1)

"""Strays that keep each other company, as blank images do, and so look ordinary one by one."""

import numpy as np
import pandas as pd

from twotails.checks.groups.clusters import ward_nodes
from twotails.checks.groups.mixing import most_agreeing

FEWEST, LARGEST_SHARE = 8, 0.05
MOST_CLUSTERED, MOST_COMPARED = 1500, 20_000
# No class has more of a clump than this. So with two classes there are none.
MIXED = 0.45
MIXED_NEIGHBOURS = 0.6
# Of the cosine within a clump: the rows beyond it stay below this. It goes by the share of all rows
# whose neighbours' labels are mixed: the more usual that is, the less it says of a clump.
APART_BY_MIXED_SHARE = (0.35, 0.5), (0.5, 0.24)


def in_clumps(features: np.ndarray, labels: np.ndarray, is_mixed: np.ndarray) -> np.ndarray:
    """Clusters that lie apart from all else, and whose labels are all over the place.

    Only rows whose neighbours' labels are mixed are clustered.
    """
    rng, found = np.random.default_rng(0), np.zeros(len(labels), dtype=bool)
    sample = rng.permutation(len(labels))[:MOST_COMPARED]
    rows = sample[is_mixed[sample]][:MOST_CLUSTERED]
    if len(rows) < FEWEST:
        return found
    apart = np.interp(is_mixed.mean(), *APART_BY_MIXED_SHARE)
    similarity = features[rows] @ features[rows].T
    to_sample = features[rows] @ features[sample].T
    for inside in ward_nodes(similarity, FEWEST, LARGEST_SHARE * len(sample)):
        size = len(inside)
        if np.bincount(labels[rows[inside]]).max() > MIXED * size:
            continue
        within = (similarity[np.ix_(inside, inside)].sum() - size) / (size * (size - 1))
        # Some of the clump will have been left out of the cluster.
        beyond = np.partition(to_sample[inside].mean(axis=0), -2 * size)[-2 * size]
        if beyond < apart * within:
            near = features @ features[rows[inside]].mean(axis=0) > (within + beyond) / 2
            found |= near & (np.bincount(labels[near], minlength=1).max() <= MIXED * near.sum())
    return found


def has_mixed_neighbours(labels: np.ndarray, close: pd.DataFrame) -> np.ndarray:
    is_mixed = most_agreeing(labels, close) <= MIXED_NEIGHBOURS * close.groupby("query").size()
    return is_mixed.reindex(range(len(labels)), fill_value=False).to_numpy()

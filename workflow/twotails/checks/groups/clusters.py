"""The clusters of each class, at every scale, and how each stands to the rest of the data."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from twotails.checks.groups.held_out import Ridge
from twotails.data.labels import rows_of_each

FEWEST_MEMBERS = 4
LARGEST_SHARE = 0.5
NEAREST_OUTSIDERS = 5
# Scattered wrong labels also form clusters, but their neighbours have other labels.
LEAST_SUPPORT, CORE_SUPPORT = 0.4, 0.5
# Of the way from chance to certainty. What is not learnt cannot be forgotten.
LEARNT = 0.1


class Cluster(NamedTuple):
    label: int
    members: np.ndarray
    share: float
    """Of its class."""
    support: float
    """The share of its members' nearest neighbours that have its label."""
    within: float
    """The mean cosine between its members."""
    to_class: float
    """That to the nearest other rows of its class."""
    to_whole_class: float
    """That to all of them."""
    class_within: float
    """That between any two rows of its class."""
    to_rival: float
    """That to the nearest rows of the rival, if it beats its own class."""
    core_likeness: float
    """`to_rival` over `within`, for the members whose neighbours mostly share their label."""
    rival: int
    """The class that scores highest once the cluster is held out, its own aside."""
    lean: float
    """By how much the rival then beats its own class."""


def measure_clusters(
    features: np.ndarray, labels: np.ndarray, units: np.ndarray, support: np.ndarray
) -> Iterator[Cluster]:
    """`support[row, k]` is the share of a row's k + 1 nearest neighbours that have its label."""
    ridge, classes = Ridge(features, labels), rows_of_each(labels)
    of_class = [features[rows] for rows in classes]
    for label, everyone in enumerate(classes):
        rows = everyone[support[everyone, -1] > 0]
        if len(rows) < 2 * FEWEST_MEMBERS:
            continue
        usual, prior = np.median(ridge.own_scores(rows, label)), len(everyone) / len(labels)
        if usual < prior + LEARNT * (1 - prior):
            continue
        similarity = features[rows] @ features[rows].T
        class_within = float((features[everyone].mean(axis=0) ** 2).sum())
        for inside in ward_nodes(similarity, FEWEST_MEMBERS, LARGEST_SHARE * len(rows)):
            members, count = rows[inside], len(inside)
            backing = support[members, min(count - 1, support.shape[1]) - 1]
            if backing.mean() < LEAST_SUPPORT or len(set(units[members])) < FEWEST_MEMBERS:
                continue
            scores = ridge.without(members).mean(axis=0)
            own, scores[label] = scores[label], -np.inf
            rival, to_each = int(scores.argmax()), similarity[inside].mean(axis=0)
            to_others, lean = np.delete(to_each, inside), scores[rival] - own
            centre = features[members].mean(axis=0)
            to_rival = of_class[rival] @ centre if lean > 0 else []
            core = members[backing > CORE_SUPPORT] if lean > 0 else []
            yield Cluster(
                label,
                members,
                share=count / len(everyone),
                support=backing.mean(),
                within=_mean_cosine(centre, count),
                to_class=_nearest(to_others),
                to_whole_class=to_others.mean(),
                class_within=class_within,
                to_rival=_nearest(to_rival),
                core_likeness=_likeness(features[core], of_class[rival]),
                rival=rival,
                lean=lean,
            )


def _likeness(core: np.ndarray, rival: np.ndarray) -> float:
    if len(core) < 2:
        return 0
    centre = core.mean(axis=0)
    return _nearest(rival @ centre) / max(_mean_cosine(centre, len(core)), 1e-6)


def _mean_cosine(centre: np.ndarray, count: int) -> float:
    """Between any two of `count` unit vectors, from their mean."""
    return (count * centre @ centre - 1) / (count - 1)


def _nearest(cosines: np.ndarray | list[float]) -> float:
    return float(np.sort(cosines)[-NEAREST_OUTSIDERS:].mean()) if len(cosines) else -1


def ward_nodes(similarity: np.ndarray, fewest: int, most: float) -> Iterator[np.ndarray]:
    """The members of each node of Ward's tree, from the cosines between all rows."""
    tree = linkage(np.sqrt(squareform(2 - 2 * similarity, checks=False).clip(min=0)), "ward")
    leaves = leaves_list(tree)
    starts = np.argsort(leaves).tolist()  # A node's leaves follow one another.
    for one, other, _, size in tree.astype(int):
        starts.append(min(starts[one], starts[other]))
        if fewest <= size <= most:
            yield leaves[starts[-1] : starts[-1] + size]

"""Linear discriminant analysis that scores each example with its fold left out.

A ridge's scores level off near 0, so they cannot tell a class that is merely unlike an example from
one that is absurd. The distance to a class's mean can, and it needs few examples of each class.
"""

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array
from scipy.special import log_softmax, logsumexp
from sklearn.random_projection import GaussianRandomProjection

from twotails.checks.labels.ridge import ROWS_AT_ONCE

# The share of the covariance that is replaced by a round one.
SHRINKAGE = 0.7
MOST_DIMENSIONS = 1024


def held_out_likeness(
    features: np.ndarray,
    labels: np.ndarray,
    classes: int,
    folds: list[np.ndarray],
    shortlists: np.ndarray | None = None,
) -> np.ndarray:
    """Log probabilities, of each class. With `shortlists`, of those and of the others' mean."""
    if features.shape[1] > MOST_DIMENSIONS:
        features = GaussianRandomProjection(MOST_DIMENSIONS, random_state=0).fit_transform(features)
    columns = classes if shortlists is None else shortlists.shape[1] + 1
    found = np.zeros((len(labels), columns), dtype=np.float32)
    of_folds = [_moments(features, labels, classes, fold) for fold in folds]
    everything = [sum(parts) for parts in zip(*of_folds, strict=True)]
    for fold, own in zip(folds, of_folds, strict=True):
        slopes, offsets = _discriminants(*map(np.subtract, everything, own))
        for rows in _pieces(fold):
            scores = log_softmax(features[rows] @ slopes + offsets, axis=1)
            found[rows] = scores if shortlists is None else _listed(scores, shortlists[rows])
    return found


def _moments(
    features: np.ndarray, labels: np.ndarray, classes: int, rows: np.ndarray
) -> list[np.ndarray]:
    """Each class's count and sum, and the sum of all outer products."""
    ones = np.ones(len(rows), dtype=np.float32)
    members = csr_array((ones, (labels[rows], rows)), shape=(classes, len(labels)))
    squares = np.zeros((features.shape[1],) * 2)
    for some in _pieces(rows):
        squares += features[some].T @ features[some]
    return [members.sum(axis=1), members @ features, squares]


def _discriminants(
    counts: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    means = sums / counts.clip(min=1)[:, None]
    within = (squares - means.T @ sums) / max(counts.sum(), 1)
    round_one = max(np.trace(within) / len(within), 1e-6) * np.eye(len(within))
    slopes = solve((1 - SHRINKAGE) * within + SHRINKAGE * round_one, means.T, assume_a="sym")
    return slopes.astype(np.float32), -np.einsum("kd,dk->k", means, slopes).astype(np.float32) / 2


def _listed(scores: np.ndarray, shortlists: np.ndarray) -> np.ndarray:
    listed = np.take_along_axis(scores, shortlists, axis=1)
    np.put_along_axis(scores, shortlists, -np.inf, axis=1)
    others = logsumexp(scores, axis=1) - np.log(scores.shape[1] - shortlists.shape[1])
    return np.column_stack([listed, others])


def _pieces(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)

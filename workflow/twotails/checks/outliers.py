"""Strays: examples that belong to no class."""

import numpy as np
import pandas as pd
from scipy.stats import binom, chi2, false_discovery_control, median_abs_deviation

from twotails.checks.evidence import Evidence
from twotails.checks.groups.mixing import most_agreeing
from twotails.checks.stray_clumps import has_mixed_neighbours, in_clumps
from twotails.data.labels import encode, rows_of_each
from twotails.data.neighbours import ROWS_AT_ONCE
from twotails.store.stored import Stored, hold
from twotails.store.tables.findings import OUTLIERS

STRAY = "it is a stray: far from every class, so it may belong to none"
# In robust standard deviations of the distance from the nearest class.
FAR = 3
# Less is enough where no class has more than 3 of the 10 nearest rows.
FAR_IF_ADRIFT, ADRIFT, AROUND = 2.5, 3, 10
# The chance that Gaussian classes hold any stray at all.
FALSE_ALARM = 0.02
# As a share of the mean variance. It keeps a direction that few rows span from counting too much.
SHRINKAGE = 0.3
SMALLEST_CLASS = 5
COMPANY, BY_CHANCE = 5, 0.02
# In robust standard deviations of the distance to the nearest rows.
NEAR, IN_REACH = 1.25, 3


def find_outliers(evidence: Evidence) -> Stored:
    labels, _ = encode(evidence.examples["label"])
    score, is_far = np.zeros(len(labels)), np.zeros(len(labels), dtype=bool)
    close, in_clump = evidence.neighbours(COMPANY), np.zeros(len(labels), dtype=bool)
    is_mixed = has_mixed_neighbours(labels, close)
    for space in evidence.spaces():
        rows = space.unseen
        score[rows], is_far[rows] = far_from_every_class(space.unseen_features, labels[rows])
        in_clump[rows] = in_clumps(space.unseen_features, labels[rows], is_mixed[rows])
    votes = most_agreeing(labels, evidence.neighbours(AROUND))
    is_adrift = (votes <= ADRIFT).reindex(range(len(labels)), fill_value=False).to_numpy()
    is_far &= (score > FAR) | is_adrift
    # A network that was trained on these classes puts whatever it is unsure of between them.
    is_far &= evidence.packed.kind == "features"
    is_outlier = in_clump | (is_far & ~has_company(labels, close))
    return hold(OUTLIERS, evidence.examples.assign(outlier_score=score, is_outlier=is_outlier))


def set_strays_aside(examples: pd.DataFrame, outliers: pd.DataFrame) -> pd.DataFrame:
    """Gives them a `doubt`: neither another label nor more of their kind would be of use."""
    examples = examples.merge(outliers, on="example_id", how="left", validate="1:1")
    is_stray = examples["is_outlier"].eq(True) & examples["doubt"].isna()
    return examples.assign(doubt=examples["doubt"].mask(is_stray, STRAY))


def far_from_every_class(features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Mahalanobis distance from the nearest class as a z-score, and whether it is large.

    Some rows are the furthest in any data, so it must also be more than a Gaussian tail explains.
    """
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    distance, dimensions = _distance_from_nearest_class(features, labels, sizes)
    # A class that is more varied than the others sets its own standard.
    usual = pd.Series(distance).groupby(labels).transform("median").to_numpy()
    spread = median_abs_deviation(distance - usual, scale="normal")
    usual = usual.clip(min=np.median(distance))
    score = (distance - usual) / max(spread, 1e-3 * np.median(distance), 1e-9)
    chance = chi2.sf((distance / usual.clip(min=1e-9)) ** 2 * chi2.median(dimensions), dimensions)
    is_far = (score > FAR_IF_ADRIFT) & (false_discovery_control(chance) < FALSE_ALARM)
    return score, is_far & (sizes[labels] >= SMALLEST_CLASS)


def _distance_from_nearest_class(
    features: np.ndarray, labels: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, float]:
    """Under one covariance for all classes. Also, the number of dimensions that count in it."""
    means = np.array([features[rows].mean(axis=0) for rows in rows_of_each(labels)])
    pieces = [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(labels), ROWS_AT_ONCE)]
    residuals = (features[piece] - means[labels[piece]] for piece in pieces)
    variances, axes = np.linalg.eigh(sum(each.T @ each for each in residuals) / len(labels))
    variances = variances.clip(min=1e-12)
    shrunk = variances + SHRINKAGE * variances.mean()
    whiten, weights = axes / np.sqrt(shrunk), variances / shrunk
    centres, squares = means @ whiten, np.empty(len(labels))
    for piece in pieces:
        white, own = features[piece] @ whiten, labels[piece]
        to_each = (white**2).sum(axis=1)[:, None] - 2 * white @ centres.T + (centres**2).sum(axis=1)
        # As if the row had been left out of its class's mean.
        to_each[np.arange(len(own)), own] *= (sizes[own] / (sizes[own] - 1).clip(min=1)) ** 2
        squares[piece] = to_each.min(axis=1)
    return np.sqrt(squares.clip(min=0)), weights.sum() ** 2 / (weights**2).sum()


def has_company(labels: np.ndarray, close: pd.DataFrame) -> np.ndarray:
    """Whether the nearest rows tie a row to a class, as they do in a rare subgroup.

    Either they are near and of one class, or more of them share its label than chance explains.
    """
    close = close.assign(is_alike=labels[close["neighbour"]] == labels[close["query"]])
    of_each, of_first = close.groupby("query"), close[close["rank"] <= 3].groupby("query")
    distance, alike = of_first["distance"].mean(), of_each["is_alike"].sum()
    spread = max(median_abs_deviation(distance, scale="normal"), 1e-6)
    distance = (distance - distance.median()) / spread
    agree = of_first["is_alike"].all() | (most_agreeing(labels, close) >= COMPANY - 1)
    chance = binom.sf(alike - 1, COMPANY, np.bincount(labels)[labels[alike.index]] / len(labels))
    is_tied = (agree & (distance < NEAR)) | (
        (alike >= 2) & (chance < BY_CHANCE) & (distance < IN_REACH)
    )
    return is_tied.reindex(range(len(labels)), fill_value=True).to_numpy()

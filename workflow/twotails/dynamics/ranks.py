"""Put scores on a common scale."""

import numpy as np
import pandas as pd


def z_score_by_class(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(score - class mean) / class standard deviation. A class with no spread gets 0."""
    codes = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(codes)
    means = np.bincount(codes, scores) / sizes
    deviations = scores - means[codes]
    spreads = np.sqrt(np.bincount(codes, deviations**2) / sizes)
    # Rounding in the mean can leave equal scores a spread that is not quite zero.
    spreads[spreads <= 1e-12 * np.abs(means)] = np.inf
    return deviations / spreads[codes]


def unit_rank(scores: np.ndarray) -> np.ndarray:
    """Ranks between 0 and 1, with ties sharing their mean rank."""
    return (pd.Series(scores).rank().to_numpy() - 0.5) / len(scores)

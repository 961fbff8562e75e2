"""Learning time and second-split forgetting time (Maini, Garg, Lipton and Kolter).

Both take booleans of shape (epochs, examples) that say whether the given label was predicted,
and count epochs from 1. Infinity is "never".
"""

import numpy as np


def learning_time(correct_in_a: np.ndarray) -> np.ndarray:
    """The earliest epoch of split-A training from which the example is always correct."""
    return _earliest_epoch_of_final_streak(correct_in_a)


def forgetting_time(correct_in_a: np.ndarray, correct_in_b: np.ndarray) -> np.ndarray:
    """The earliest epoch of split-B fine-tuning from which the example is never correct.

    NaN for an example that was never learnt, since it cannot be forgotten.
    """
    return np.where(correct_in_a[-1], _earliest_epoch_of_final_streak(~correct_in_b), np.nan)


def _earliest_epoch_of_final_streak(holds: np.ndarray) -> np.ndarray:
    streak = np.logical_and.accumulate(holds[::-1]).sum(axis=0)
    return np.where(streak > 0, len(holds) - streak + 1, np.inf)

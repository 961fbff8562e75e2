"""Draw examples one after another, the doubtful ones a little more readily."""

import numpy as np
import pandas as pd

from twotails.store.tables.table import Notes

# Added to each label's variance, so that one which the model is sure of can still be drawn.
VARIANCE_FLOOR = 0.02


def draw_sample(
    p_mislabeled: pd.Series, *, size: int, examples: int, seed: int
) -> tuple[pd.DataFrame, Notes]:
    """`p_mislabeled` is by example id. Any more of the `examples` are known to be right.

    The notes hold all else that `estimate_share` needs.
    """
    p = p_mislabeled.to_numpy()
    weights = np.sqrt(p * (1 - p) + VARIANCE_FLOOR)
    # In a race of exponential clocks, each next place is won in proportion to the weights.
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(p)) / weights)
    not_yet_drawn = np.cumsum(weights[order][::-1])[::-1]
    drawn = order[:size]
    sample = {
        "example_id": p_mislabeled.index[drawn],
        "turn": np.arange(1, len(drawn) + 1),
        "probability": weights[drawn] / not_yet_drawn[:size],
        "p_mislabeled": p[drawn],
    }
    stands_for = weights.sum() / weights
    reach = [-np.max(p * stands_for, initial=0), np.max((1 - p) * stands_for, initial=0)]
    notes = {"examples": examples, "open": len(p), "expected": p.sum(), "reach": reach}
    return pd.DataFrame(sample), notes

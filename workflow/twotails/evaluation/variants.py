"""The versions of the data that are retrained on, to see whether cleaning helps."""

import numpy as np
import pandas as pd

from twotails.errors import UserError
from twotails.seeds import derive_seed


def make_variants(
    assignments: pd.DataFrame, verdicts: pd.DataFrame, *, seed: int, rare_repeats: int
) -> dict[str, pd.DataFrame]:
    """Each is an assignments table, in which a row may be missing or repeated."""
    judged = verdicts[["example_id", "verdict", "suggested_label"]]
    rows = assignments.merge(judged, on="example_id", validate="m:1")
    is_flagged = (rows["verdict"] == "mislabeled").to_numpy()
    relabelled = rows.assign(label=rows["suggested_label"])
    repeats = np.where(rows["verdict"] == "rare", rare_repeats, 1)
    is_drawn = np.random.default_rng(derive_seed(seed, "removal")).permutation(is_flagged)
    return {
        "original": rows,
        "relabelled": relabelled,
        "pruned": rows[~is_flagged],
        "upweighted": relabelled.loc[relabelled.index.repeat(repeats)],
        "random_removal": rows[~is_drawn],
    }


def remove_by_each_score(
    assignments: pd.DataFrame, scores: pd.DataFrame, *, count: int, seed: int
) -> dict[str, pd.DataFrame]:
    """Without the `count` earliest forgotten, latest learnt or random examples."""
    if count == 0:
        return {"original": assignments}
    if count > len(scores) - 2:
        raise UserError(
            f"cannot remove {count:,} of {len(scores):,} examples. Lower `retrain.removal_counts`."
        )
    # Times are whole epochs, so many tie; chance decides among those.
    rng = np.random.default_rng(derive_seed(seed, "removal"))
    shuffled = scores.iloc[rng.permutation(len(scores))]
    orders = {
        "earliest_forgotten": shuffled.sort_values("forgetting_rank", kind="stable"),
        "latest_learnt": shuffled.sort_values("learning_rank", ascending=False, kind="stable"),
        "random": shuffled,
    }
    return {
        name: assignments[~assignments["example_id"].isin(order["example_id"].head(count))]
        for name, order in orders.items()
    }

"""A recording, cut into the rows of each split, and the scores that their curves give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from twotails.dynamics.own.recording import Recording
from twotails.dynamics.ranks import unit_rank
from twotails.dynamics.times import forgetting_time, learning_time


@dataclass(frozen=True)
class Membership:
    """Booleans of shape (examples,). A row that was never recorded is in neither split."""

    is_first: np.ndarray
    is_second: np.ndarray
    is_known: bool
    """False if rows were recorded in both splits and none was named. All then count as first."""


def find_membership(recording: Recording, first_rows: np.ndarray | None) -> Membership:
    in_first, in_second = (recording.stack("count", split).sum(axis=0) > 0 for split in (0, 1))
    is_first = in_first.copy()
    if first_rows is not None:
        is_first &= np.isin(np.arange(recording.examples), first_rows)
    is_second = (in_first | in_second) & ~is_first
    return Membership(is_first, is_second, bool(is_second.any() or not in_second.any()))


def score_times(recording: Recording, membership: Membership) -> pd.DataFrame:
    """Each row is learnt in its own split, and the first split's may be forgotten in the second.

    NaN is for what was not recorded. In an epoch that missed it, a row is as it was last seen.
    """
    margins = [recording.curve("margin", split) for split in (0, 1)]
    last_seen = [pd.DataFrame(curve).ffill().to_numpy() for curve in margins]
    is_seen = [~np.isnan(curve).all(axis=0) for curve in margins]
    learnt, learning_rank, forgotten, forgetting_rank = np.full((4, recording.examples), np.nan)
    for split, is_member in enumerate((membership.is_first, membership.is_second)):
        if (rows := is_member & is_seen[split]).any():
            learnt[rows] = learning_time(last_seen[split][:, rows] > 0)
            learning_rank[rows] = unit_rank(learnt[rows])
    if (is_watched := membership.is_first & is_seen[1]).any():
        first, second = (curve[:, is_watched] for curve in last_seen)
        second = np.where(np.isnan(second), first[-1], second)
        forgotten[is_watched] = forgetting_time(first > 0, second > 0)
        forgetting_rank[is_watched] = unit_rank(np.where(first[-1] > 0, forgotten[is_watched], 0))
    return pd.DataFrame(
        {
            "learning_time": np.where(np.isfinite(learnt), learnt, np.nan),
            "forgetting_time": np.where(np.isfinite(forgotten), forgotten, np.nan),
            "learning_rank": learning_rank,
            "forgetting_rank": forgetting_rank,
            "never_learnt_share": np.where(np.isnan(learnt), np.nan, np.isinf(learnt)),
            "never_forgotten_share": np.where(is_watched, np.isinf(forgotten), np.nan),
        }
    )


def confidence_curves(recording: Recording, membership: Membership) -> list[np.ndarray]:
    """While a row is learnt, and while it is forgotten. Shape (epochs, examples), NaN for none."""
    curves = [
        pd.DataFrame(recording.curve("confidence", split)).ffill().bfill() for split in (0, 1)
    ]
    epochs = range(max(map(len, curves)))
    first, second = (curve.reindex(epochs).ffill().to_numpy() for curve in curves)
    learning = np.where(membership.is_first, first, second)
    forgetting = np.where(membership.is_first, curves[1], np.nan)
    return [learning if membership.is_second.any() else learning[: len(curves[0])], forgetting]

"""Which examples deserve a card, when the page cannot hold them all."""

import numpy as np
import pandas as pd

from twotails.checks.verdicts import is_open_to_cut

MOST_CARDS = 10_000


def most_relevant_first(
    verdicts: pd.DataFrame, conflicts: pd.DataFrame, in_findings: pd.Series
) -> pd.DataFrame:
    """Merges several queues so that any prefix holds about the stated share of each.

    A queue that runs out leaves its share to the others.
    """
    verdict, suspicion = verdicts["verdict"], verdicts["p_mislabeled"]
    queues = [
        (0.40, suspicion[verdict == "mislabeled"]),
        (0.50, -verdicts["turn"].dropna()),  # The spot check, which is short.
        (0.18, suspicion[verdicts["is_doubted"].eq(True)]),
        (0.14, -verdicts["example_id"].map(in_findings).dropna()),
        (0.06, verdicts.loc[verdict == "rare", "rarity"]),
        (0.04, suspicion[~verdict.isin(["mislabeled", "undetermined"])]),  # For a lower cut-off.
        (0.06, verdicts["learning_rank"].fillna(suspicion)[verdict == "complex"]),
        (0.06, suspicion[verdicts["example_id"].isin(conflicts["example_id"])]),
        (0.04, suspicion[~is_open_to_cut(verdicts)]),
        (0.02, -suspicion[verdict == "typical"]),
    ]
    turns = [score.rank(method="first", ascending=False) / share for share, score in queues]
    turn = pd.concat(turns).groupby(level=0).min().reindex(verdicts.index)
    return verdicts.iloc[np.argsort(turn.to_numpy(), kind="stable")[:MOST_CARDS]]

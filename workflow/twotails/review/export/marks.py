"""The columns in which an export carries what was reviewed, for its own audit to go on from."""

import pandas as pd

from twotails.review.decisions import Decision
from twotails.store.shelf import Shelf


def mark_reviewed(
    changes: pd.DataFrame, decisions: dict[str, Decision], shelf: Shelf
) -> pd.DataFrame:
    """By id, the label that each reviewed example had then, and how likely it was to be wrong."""
    decided = changes.loc[list(decisions)]
    before = shelf.get("revised").read().set_index("example_id")["p_before_review"]
    now = {
        "label_before_review": decided["label"],
        "p_before_review": before.reindex(decided.index).fillna(decided["p_mislabeled"]),
    }
    earlier = shelf.get("earlier_reviews").read().set_index("example_id")
    return pd.concat([earlier.drop(decided.index, errors="ignore"), pd.DataFrame(now)])

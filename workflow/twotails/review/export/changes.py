"""Decide what happens to each audited example, and why."""

from dataclasses import dataclass

import pandas as pd

from twotails.checks.verdicts import is_open_to_cut
from twotails.review.decisions import Decision

RELABELLED, DROPPED = "relabelled", "dropped"
MERGED = "its class was merged"
REVIEW_REASONS = {
    "accept": "suggestion accepted in review",
    "relabel": "chosen in review",
    "keep": "kept in review",
    "drop": "dropped in review",
}


@dataclass(frozen=True)
class Policy:
    """What becomes of the suspects that no decision covers."""

    acts: bool
    drops: bool = False
    cut: float | None = None
    spared: frozenset[str] = frozenset()


def is_suspect(verdicts: pd.DataFrame, cut: float | None) -> pd.Series:
    if cut is None:
        return verdicts["verdict"] == "mislabeled"
    return (verdicts["p_mislabeled"] > cut) & is_open_to_cut(verdicts)


def plan_changes(
    verdicts: pd.DataFrame, decisions: dict[str, Decision], policy: Policy, merges: dict[str, str]
) -> pd.DataFrame:
    """The verdicts by `example_id`, with `new_label`, `change` and `change_reason`."""
    table = verdicts.set_index("example_id").assign(change="", change_reason="")
    table["new_label"] = table["label"]
    decided = table.index.isin(list(decisions))
    chosen = is_suspect(table, policy.cut) & ~decided & policy.acts
    chosen &= ~table.index.isin(policy.spared)
    if merges:
        chosen &= table["rival_label"].replace(merges) != table["label"].replace(merges)
    if policy.drops:
        chosen &= table["verdict"] != "rare"  # A low cut reaches them, and few are like them.
        table.loc[chosen, "change"] = DROPPED
    else:
        table.loc[chosen, "new_label"] = table.loc[chosen, "rival_label"]
    table.loc[chosen, "change_reason"] = "probably mislabeled; not reviewed"

    if decisions:
        reviewed = pd.DataFrame(list(decisions.values()), index=list(decisions))
        table.loc[reviewed.index, "new_label"] = reviewed["label"]
        table.loc[reviewed.index, "change_reason"] = reviewed["kind"].map(REVIEW_REASONS)
        table.loc[reviewed.index[reviewed["kind"] == "drop"], "change"] = DROPPED
    is_merged = table["new_label"].isin(list(merges)) & (table["change"] != DROPPED)
    table.loc[is_merged & (table["new_label"] == table["label"]), "change_reason"] = MERGED
    table.loc[is_merged, "new_label"] = table.loc[is_merged, "new_label"].map(merges)
    table.loc[table["new_label"] != table["label"], "change"] = RELABELLED
    return table

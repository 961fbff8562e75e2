"""Duplicates: the sets whose labels differ, and the twins that each card names."""

from typing import Any

import numpy as np
import pandas as pd

MOST_SETS = 60
MOST_IN_A_SET = 6
MOST_TWINS = 3
MEMBER = ["example_id", "label", "fingerprint"]


def first_conflicts(conflicts: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The members that the page's section shows."""
    first = conflicts["first_id"].isin(conflicts["first_id"].unique()[:MOST_SETS])
    return _some_of_each_set(conflicts[first], verdicts)


def as_sets(members: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """By `first_id`: the size of the set, and some members as [id, label, fingerprint]."""
    sets: dict[str, dict[str, Any]] = {}
    for first_id, size, *member in members[["first_id", "size", *MEMBER]].to_numpy().tolist():
        sets.setdefault(first_id, {"size": size, "members": []})["members"].append(member)
    return sets


def find_twins(
    example_ids: pd.Series, duplicates: pd.DataFrame, verdicts: pd.DataFrame
) -> list[dict[str, Any] | None]:
    """For each example, the rest of its set in the form of `as_sets`, if it is in one."""
    own = duplicates[duplicates["example_id"].isin(example_ids)]
    wanted = duplicates[duplicates["first_id"].isin(own["first_id"])]
    sets, twins = as_sets(_some_of_each_set(wanted, verdicts)), {}
    for example_id, first_id in zip(own["example_id"], own["first_id"], strict=True):
        others = [each for each in sets[first_id]["members"] if each[0] != example_id]
        twins[example_id] = {"size": sets[first_id]["size"] - 1, "members": others[:MOST_TWINS]}
    return list(map(twins.get, example_ids))


def _some_of_each_set(members: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Each label of a large set is shown before any is repeated."""
    known = members[["example_id", "first_id"]].merge(verdicts[MEMBER])
    known["size"] = known.groupby("first_id")["example_id"].transform("size")
    turns = known.groupby(["first_id", "label"]).cumcount()
    return known.iloc[np.argsort(turns, kind="stable")].groupby("first_id").head(MOST_IN_A_SET)

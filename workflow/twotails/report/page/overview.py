"""What the page says about all examples, not only those that have a card."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from twotails.checks.verdicts import ACTIONS
from twotails.review.fingerprints import PREFIX

MOST_CONFLICT_SETS = 60
MOST_IN_A_SET = 6


def cut_off_stops(verdicts: pd.DataFrame, audits_cut: float) -> list[dict[str, Any]]:
    """For each place of the slider: the suspects above it, and what to expect of them."""
    everywhere = verdicts["p_mislabeled"].sum()
    judged = verdicts.loc[verdicts["verdict"] != "undetermined", "p_mislabeled"].to_numpy()
    stops = []
    for cut in sorted({audits_cut, *(np.arange(1, 100) / 100).tolist()}):
        above = judged[judged > cut]
        stops.append(
            {
                "cut": cut,
                "count": len(above),
                "precision": float(above.mean()) if len(above) else None,
                "recall": float(above.sum() / everywhere) if everywhere else None,
            }
        )
    return stops


def by_class(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The classes with the highest expected share of wrong labels come first."""
    counts = verdicts.groupby(["label", "verdict"]).size().unstack(fill_value=0)
    table = counts.reindex(columns=list(ACTIONS), fill_value=0)
    table["examples"] = table.sum(axis="columns")
    table["wrong_share"] = verdicts.groupby("label")["p_mislabeled"].mean()
    return table.sort_values("wrong_share", ascending=False, kind="stable").reset_index()


def first_conflicts(conflicts: pd.DataFrame) -> pd.DataFrame:
    """Each label of a large set is shown before any is repeated."""
    some = conflicts[
        conflicts["first_id"].isin(conflicts["first_id"].unique()[:MOST_CONFLICT_SETS])
    ]
    some = some.iloc[np.argsort(some.groupby(["first_id", "label"]).cumcount(), kind="stable")]
    return some.groupby("first_id").head(MOST_IN_A_SET)


def packed_fingerprints(verdicts: pd.DataFrame) -> str:
    """Sorted, for the page to tell which stored decisions are about this data."""
    digits = "".join(sorted(verdicts["fingerprint"].tolist())).replace(PREFIX, "")
    return base64.b64encode(bytes.fromhex(digits)).decode()


def flatten(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The settings that have a value, under the keys that `--set` takes."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value

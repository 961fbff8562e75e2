"""What the page needs to carry a review on: the spot check, and what the audit has applied."""

from typing import Any

import pandas as pd

from twotails.checks.reviewed.outlook import WORTH_A_LOOK
from twotails.checks.reviewed.verdicts import unreviewed
from twotails.checks.spot_check.estimate import ANSWERS_PER_GAP, Z, fewest_answers
from twotails.review.applying import decisions_so_far
from twotails.store.shelf import Shelf


def describe_progress(judged: pd.DataFrame, shelf: Shelf) -> dict[str, Any]:
    """`judged` are the verdicts, with fingerprints."""
    findings, sample = shelf["verdicts"].notes, shelf.get("spot_check")
    turns = sample.read(["example_id", "probability", "p_mislabeled"])
    rules = {"fewest_answers": fewest_answers(turns), "answers_per_gap": ANSWERS_PER_GAP, "z": Z}
    chances = unreviewed(judged)["p_mislabeled"]
    return {
        "spot_check": sample.notes | rules | {"turns": turns.to_numpy().tolist()},
        "applied": _applied(judged, shelf),
        "outlook": {
            "examples": len(judged),
            "interval": findings.get("noise_rate_interval"),
            "answers": findings.get("spot_check_answers", 0),
            "expected": float(chances.sum()),
            "least_chance": WORTH_A_LOOK,
            "worth_a_look": int((chances > WORTH_A_LOOK).sum()),
        },
    }


def _applied(judged: pd.DataFrame, shelf: Shelf) -> dict[str, dict[str, str]]:
    """By fingerprint, as the page stores decisions."""
    decided, applied = decisions_so_far(shelf), {}
    for row in judged[judged["example_id"].isin(decided)].itertuples():
        kind, label = decided[row.example_id]
        applied[row.fingerprint] = {"example_id": row.example_id, "label": row.label}
        applied[row.fingerprint] |= {"decision": kind}
        if kind == "relabel":
            applied[row.fingerprint]["new_label"] = label
    return applied

"""From files of decisions to the table that the checks learn from."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from twotails.checks.reviewed.reviews import DROPPED, KEPT, RELABELLED
from twotails.review.decisions import Decision, read_decisions, read_rows
from twotails.review.fingerprints import with_fingerprints
from twotails.store.shelf import Shelf
from twotails.store.stored import Stored, hold
from twotails.store.tables.review import DECISIONS

DECISION_OF = {KEPT: "keep", RELABELLED: "relabel", DROPPED: "drop"}


def require_readable(sources: Sequence[Path | pd.DataFrame]) -> None:
    for source in sources:
        list(read_rows(source))


def require_matching(sources: Sequence[Path | pd.DataFrame], shelf: Shelf) -> None:
    """Before anything is trained, when any example may yet prove a stray and take a new class."""
    for source in sources:
        read_decisions(source, _examples(shelf).assign(is_outlier=True))


def _examples(shelf: Shelf) -> pd.DataFrame:
    examples = shelf.read("assignments", ["example_id", "label"]).drop_duplicates("example_id")
    return with_fingerprints(examples, shelf["inputs"]).assign(suggested_label=None)


def gather_decisions(sources: Sequence[Path | pd.DataFrame], shelf: Shelf) -> Stored:
    """They join any that the shelf has. Of two decisions on one example, the later stands."""
    examples, strays = _examples(shelf), shelf.get("outliers").read().query("is_outlier")
    examples["is_outlier"] = examples["example_id"].isin(strays["example_id"])
    if "verdicts" in shelf:
        suspects = shelf.read("verdicts").query("verdict == 'mislabeled'").set_index("example_id")
        examples["suggested_label"] = examples["example_id"].map(suspects["suggested_label"])
    decided = decisions_so_far(shelf)
    for source in sources:
        decided |= read_decisions(source, examples)
    rows = [(example_id, *decision) for example_id, decision in decided.items()]
    return hold(DECISIONS, pd.DataFrame(rows, columns=DECISIONS.schema.names))


def read_rivals(shelf: Shelf) -> pd.DataFrame:
    """The likeliest other class of each example. Release 0.1.0 revised none."""
    name = "revised" if "revised" in shelf else "posteriors"
    return shelf.read(name, ["example_id", "rival_label"])


def decisions_so_far(shelf: Shelf) -> dict[str, Decision]:
    """Those that a finished audit has applied."""
    revised = shelf.get("revised").read()
    decided = revised[revised["review"].isin(DECISION_OF)]
    if decided.empty:
        return {}
    decided = decided.merge(shelf.read("verdicts", ["example_id", "suggested_label"]))
    return {
        row.example_id: Decision(DECISION_OF[row.review], row.suggested_label)
        for row in decided.itertuples()
    }

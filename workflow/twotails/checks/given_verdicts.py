"""Verdicts from the user's own model alone. What only the data can tell is left null."""

import numpy as np
import pandas as pd

from twotails.checks.evidence import Evidence
from twotails.checks.labels.bounds import MOST_HIDDEN
from twotails.checks.labels.given import Given, given_sources, steady_ranking
from twotails.checks.labels.label_quality import weigh_labels
from twotails.checks.reviewed.verdicts import overrule, unreviewed
from twotails.checks.verdicts import ACTIONS, diagnose, with_cut, with_promises
from twotails.checks.warnings import warn_of_thin_evidence
from twotails.data.labels import encode
from twotails.store.stored import Stored, hold
from twotails.store.tables.scores import CONFUSIONS, POSTERIORS, VERDICTS
from twotails.store.tables.table import Notes

WITHOUT_DATA = (
    "Without the data there are no rarity, VoG, neighbours or duplicates: nothing is called rare, "
    "and rare examples may pass for complex or mislabeled. Give `data` to tell them apart."
)
IN_SAMPLE = (
    "A recorded model has trained on these labels, so its order of suspects is surer than its "
    "count, which tends to be too low. Give `data` or held-out `probabilities` for a better one."
)


def weigh_given(evidence: Evidence) -> dict[str, Stored]:
    posteriors, confusions, notes = _weigh(evidence.examples, evidence.tables.require("given"))
    return {
        "posteriors": hold(POSTERIORS, posteriors, notes),
        "confusions": hold(CONFUSIONS, confusions),
    }


def judge_from_given(evidence: Evidence) -> Stored:
    given: Given = evidence.tables.require("given")
    table, notes = evidence.examples_with("revised"), evidence.tables["revised"].notes
    table = table if given.times is None else table.join(given.times)
    unknown = {*VERDICTS.schema.names, "held_out_confidence"} - {*table}
    numbers = dict.fromkeys(unknown, np.nan)
    settings = with_cut(table, evidence.settings.verdicts)
    table = overrule(_explain(diagnose(table.assign(**numbers), settings), given), ACTIONS)

    thin = warn_of_thin_evidence(table, [], notes.get("own_error") or 0, remedy="model")
    warnings = [*thin, *([] if given.held_out else [IN_SAMPLE]), WITHOUT_DATA]
    found = with_promises(notes, unreviewed(table)) | {"warnings": warnings}
    found["mislabeled_cut"] = settings.mislabeled_cut
    return hold(VERDICTS, table.drop(columns=table.columns[table.isna().all()]), found)


def _weigh(examples: pd.DataFrame, given: Given) -> tuple[pd.DataFrame, pd.DataFrame, Notes]:
    is_seen = np.full(len(examples), True) if given.held_out else given.is_recorded
    rows, codes = np.flatnonzero(is_seen), encode(examples["label"])[0]
    classes, labels = np.unique(codes[rows], return_inverse=True)
    given = given.take(rows, classes)
    seen, confusions, notes = weigh_labels(
        examples.iloc[rows].reset_index(drop=True), given_sources(given, labels)
    )
    if given.recorded and not given.held_out:
        is_judged = seen["doubt"].isna().to_numpy()
        seen.loc[is_judged, "p_mislabeled"] = steady_ranking(
            seen["p_mislabeled"][is_judged], given.recorded.overall.margins[is_judged], len(classes)
        )
    unseen = examples.drop(index=rows).assign(
        p_mislabeled=seen["p_mislabeled"].mean(),
        rival_label=lambda table: table["label"],
        is_contradicted=False,
        doubt="it was never recorded",
    )
    posteriors = pd.concat([seen.set_index(rows), unseen[seen.columns]]).sort_index()
    return posteriors, confusions, notes | _open_end(notes, given, len(classes))


def _open_end(notes: Notes, given: Given, classes: int) -> Notes:
    """Where the model leaves the share of wrong labels open, and why."""
    if notes["noise_rate"] is None:
        return {}
    low, high = notes["noise_rate_interval"]
    if given.is_memorised:
        return {
            "noise_rate_interval": [low, max(high, 1 - 1 / classes)],
            "is_lower_bound": True,
            "lower_bound_reason": "Your model seems to know the labels by heart, right or wrong.",
        }
    if not given.held_out:
        with_hidden = min((1 + MOST_HIDDEN) * notes["disagreement"], 1)
        return {
            "noise_rate_interval": [low, max(high, with_hidden)],
            "is_lower_bound": True,
            "lower_bound_reason": "Your model has trained on the labels, right or wrong.",
        }
    if not notes.get("is_lower_bound"):
        return {}
    reason = (
        f"Your model contradicts {notes['disagreement']:.1%} of the labels, and labels alone "
        "cannot show how many of those are its own mistakes, or which errors it has learnt."
    )
    return {"lower_bound_reason": reason}


def _explain(table: pd.DataFrame, given: Given) -> pd.DataFrame:
    """The usual reasons speak of rarity and of forgetting, which may not have been measured."""
    is_typical, is_complex = (table["verdict"] == each for each in ("typical", "complex"))
    is_unwatched = table["never_forgotten_share"].isna()
    rules = [
        ("mislabeled", "your model points to another class", table["verdict"] == "mislabeled"),
        ("undetermined", "your model doubts its label, but not surely", table["is_doubted"]),
        ("typical", "your model agrees with its label", is_typical & table["learning_rank"].isna()),
        ("typical", "learnt in good time", is_typical & is_unwatched),
        (
            "complex",
            "never learnt, but its label may well be right",
            is_complex & (table["never_learnt_share"] == 1),
        ),
        ("complex", "learnt late, but its label may well be right", is_complex & is_unwatched),
        (
            "complex",
            "does not stay learnt, but its label may well be right",
            is_complex & (table["never_forgotten_share"] == 0),
        ),
    ]
    verdicts, reasons, conditions = zip(*rules, strict=True)
    verdict = pd.Series(np.select(conditions, verdicts, table["verdict"]))
    reason = np.select(conditions, reasons, table["reason"])
    return table.assign(verdict=verdict, reason=reason, action=verdict.map(ACTIONS))

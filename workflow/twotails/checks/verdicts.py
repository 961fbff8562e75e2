"""From scores to a verdict, an action and a reason for each example."""

import numpy as np
import pandas as pd

from twotails.checks.evidence import Evidence
from twotails.checks.findings.overlap import THE_SAME, find_overlaps
from twotails.checks.outliers import set_strays_aside
from twotails.checks.reviewed.verdicts import overrule, unreviewed
from twotails.checks.shortcuts.restraint import hold_back_collecting
from twotails.checks.warnings import warn_of_thin_evidence
from twotails.config.scores import Verdicts
from twotails.dynamics.vog_ranks import final_vog
from twotails.store.digest import data_digest
from twotails.store.stored import Stored, hold
from twotails.store.tables.scores import VERDICTS
from twotails.store.tables.table import Notes

ACTIONS = {
    "mislabeled": "relabel",
    "rare": "keep and collect more",
    "complex": "keep",
    "typical": "keep",
    "undetermined": "check by hand",
}
TWO_NAMES = "its label and its likeliest other class may be two names for one class"
LOWEST_CUT = 0.4
# From here on a label may well be wrong, and neither "keep" nor "collect more" is safe advice.
DOUBTED = 0.25
# Some examples rank last in any data. These keep easy ones from being called hard for it.
EARLY_EPOCHS, SURE = 2, 0.9


def give_verdicts(evidence: Evidence) -> Stored:
    tables, settings = evidence.tables, evidence.settings
    finals = final_vog(tables["vog"], tables.read("assignments"))
    vog = finals[(finals["run"] == "split_a") & (finals["target"] == settings.vog.target)]
    examples = evidence.examples_with("scores", "revised", "rarity")
    examples = set_strays_aside(examples, tables.get("outliers").read())
    examples["doubt"] = examples["doubt"].mask(_is_either_name(examples, evidence), TWO_NAMES)
    examples = examples.merge(tables.get("groups").read(), on="example_id", how="left")
    at_cut = with_cut(examples, settings.verdicts)
    examples = examples.merge(vog, on="example_id", validate="1:1")
    table = overrule(diagnose(examples, at_cut), ACTIONS)

    notes = with_promises(tables["revised"].notes, unreviewed(table))
    fits, own_error = tables["scores"].notes["split_a"], notes.get("own_error") or 0
    of_inputs = evidence.packed.notes["warnings"]
    notes["warnings"] = of_inputs + warn_of_thin_evidence(table, fits, own_error)
    notes["mislabeled_cut"] = at_cut.mislabeled_cut
    if "inputs" in tables:
        notes["data_sha256"] = data_digest(tables["inputs"], tables["assignments"])
    return hold(VERDICTS, hold_back_collecting(table, tables), notes)


def _is_either_name(examples: pd.DataFrame, evidence: Evidence) -> pd.Series:
    """Between two names for one class, the choice of the wrong label would be a coin toss."""
    same = [(f.label, f.other_label) for f in find_overlaps(evidence) if f.score > THE_SAME]
    pairs = pd.MultiIndex.from_frame(examples[["label", "rival_label"]])
    is_between = pairs.isin(same) | pairs.swaplevel().isin(same) if same else False
    is_open = examples["doubt"].isna() & examples["review"].isna()
    return is_between & is_open & (examples["p_mislabeled"] > DOUBTED)


def with_cut(examples: pd.DataFrame, settings: Verdicts) -> Verdicts:
    """Chosen for the examples that no one has reviewed."""
    cut = choose_cut(unreviewed(examples)["p_mislabeled"], settings)
    return settings.model_copy(update={"mislabeled_cut": cut})


def choose_cut(p_mislabeled: pd.Series, settings: Verdicts) -> float:
    """F1 is highest where the cut is half of that F1."""
    if settings.mislabeled_cut is not None:
        return settings.mislabeled_cut
    found = np.cumsum(np.sort(p_mislabeled.to_numpy())[::-1])
    expected_f1 = 2 * found / (np.arange(1, len(found) + 1) + p_mislabeled.sum())
    return max(float(expected_f1.max(initial=0)) / 2, LOWEST_CUT)


def diagnose(examples: pd.DataFrame, settings: Verdicts) -> pd.DataFrame:
    """`examples` holds scores, posteriors and rarity. The first rule that applies wins."""
    is_judged = examples["doubt"].isna()
    is_flagged = is_judged & (
        examples["p_mislabeled"] > choose_cut(examples["p_mislabeled"], settings)
    )
    # Wrong labels are learnt last of all, and would leave no right one looking late.
    lateness = examples["learning_rank"].where(is_judged & ~is_flagged).rank(method="min", pct=True)
    is_late = (lateness > settings.late_rank) & (examples["learning_time"] > EARLY_EPOCHS)
    is_late |= examples["never_learnt_share"] > 0.5
    is_forgotten = examples["never_forgotten_share"] < 0.5
    is_hard = is_late | is_forgotten | (examples["held_out_confidence"] < SURE)
    is_rare = examples["rarity"] > settings.rarity_cut * np.where(is_hard, 1, 2)
    in_rare_group = examples["group_kind"].eq("rare_group")
    is_doubted = (examples["p_mislabeled"] > DOUBTED) | examples["is_contradicted"].eq(True)
    rules = [
        ("undetermined", examples["doubt"], ~is_judged),
        ("mislabeled", "the other examples point to another class", is_flagged),
        (
            "undetermined",
            "it is one of a group that looks like another class",
            examples["leans_to"].notna(),
        ),
        (
            "undetermined",
            "it is unlike its class, and may be rare or mislabeled",
            is_rare & is_doubted,
        ),
        ("undetermined", "the other examples doubt its label, but not surely", is_doubted),
        ("rare", "it is one of a small group, unlike the rest of its class", in_rare_group),
        ("rare", "few examples of its class are like it", is_rare),
        ("complex", "learnt late, but not forgotten", is_late & ~is_forgotten),
        (
            "complex",
            "does not stay learnt, though its label holds up and it is not rare",
            is_forgotten,
        ),
    ]
    verdicts, reasons, conditions = zip(*rules, strict=True)
    table = examples.assign(
        verdict=np.select(conditions, verdicts, "typical"),
        reason=np.select(conditions, reasons, "learnt in good time, and not forgotten"),
        is_doubted=is_judged & ~is_flagged & is_doubted,
        suggested_label=examples["rival_label"].where(is_flagged, examples["label"]),
    )
    return table.assign(action=table["verdict"].map(ACTIONS))


def is_open_to_cut(verdicts: pd.DataFrame) -> pd.Series:
    """Whether a lower cut would make it a suspect. It never reaches what could not be judged."""
    return (verdicts["verdict"] != "undetermined") | verdicts["is_doubted"].eq(True)


def with_promises(notes: Notes, verdicts: pd.DataFrame) -> Notes:
    """The precision and recall of the `mislabeled`. Recall needs a count of all wrong labels."""
    flagged = verdicts.loc[verdicts["verdict"] == "mislabeled", "p_mislabeled"]
    if flagged.empty:
        return notes | {"expected_precision": None, "expected_recall": None}
    recall = float(flagged.sum() / verdicts["p_mislabeled"].sum())
    return notes | {
        "expected_precision": float(flagged.mean()),
        "expected_recall": None if notes.get("is_lower_bound") else recall,
    }

"""The probability that each label is wrong, and the share of all labels that is."""

from twotails.checks.evidence import Evidence
from twotails.checks.labels.label_quality import weigh_labels
from twotails.checks.labels.sources import gather_sources
from twotails.store.stored import Stored, hold
from twotails.store.tables.scores import CONFUSIONS, POSTERIORS


def weigh(evidence: Evidence) -> tuple[Stored, Stored]:
    examples, held_out = evidence.examples_with("scores"), evidence.tables.runs("held_out")
    sources = gather_sources(examples, evidence.spaces(), evidence.neighbours(), held_out)
    posteriors, confusions, notes = weigh_labels(examples, sources)
    is_extreme = posteriors["example_id"].isin(evidence.packed.notes.get("extremes", []))
    if is_extreme.any():
        posteriors.loc[is_extreme, "p_mislabeled"] = posteriors["p_mislabeled"][~is_extreme].mean()
        posteriors.loc[is_extreme, "doubt"] = "its embedding holds an extreme value"
    return hold(POSTERIORS, posteriors, notes), hold(CONFUSIONS, confusions)

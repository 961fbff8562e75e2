"""The probability that each label is wrong, and the share of all labels that is."""

from twotails.checks.evidence import Evidence
from twotails.checks.labels.bounds import share_in_conflict
from twotails.checks.labels.given import GivenSources, given_sources
from twotails.checks.labels.label_quality import weigh_labels
from twotails.checks.labels.sources import Sources, gather_sources
from twotails.checks.labels.trees import with_trees
from twotails.data.labels import encode
from twotails.modalities.registry import modality_of
from twotails.store.stored import Stored, hold
from twotails.store.tables.scores import CONFUSIONS, POSTERIORS


def weigh(evidence: Evidence) -> tuple[Stored, Stored]:
    examples, held_out = evidence.examples_with("scores"), evidence.tables.runs("held_out")
    sources = gather_sources(examples, evidence.spaces(), evidence.neighbours(), held_out)
    contents = evidence.tables.read("inputs", ["example_id", "content_hash"])
    hashes = examples[["example_id"]].merge(contents, how="left")["content_hash"]
    if not modality_of(evidence.tables["inputs"].notes).identifies_example:
        hashes = examples["example_id"]
    floor = share_in_conflict(examples["label"], hashes)
    posteriors, confusions, notes = weigh_labels(examples, _with_given(sources, evidence), floor)
    # Of identical inputs, only those that share the most trusted one's label can be right.
    most_trusted = posteriors["p_mislabeled"].groupby(hashes).transform("idxmin")
    posteriors["is_contradicted"] |= examples["label"] != examples["label"].to_numpy()[most_trusted]
    is_extreme = posteriors["example_id"].isin(evidence.packed.notes.get("extremes", []))
    if is_extreme.any():
        posteriors.loc[is_extreme, "p_mislabeled"] = posteriors["p_mislabeled"][~is_extreme].mean()
        posteriors.loc[is_extreme, "doubt"] = "its embedding holds an extreme value"
    return hold(POSTERIORS, posteriors, notes), hold(CONFUSIONS, confusions)


def _with_given(own: Sources, evidence: Evidence) -> Sources | GivenSources:
    sources = with_trees(own, evidence)
    if "given" not in evidence.tables:
        return sources
    labels = encode(evidence.examples["label"])[0]
    return given_sources(evidence.tables.require("given"), labels, sources)

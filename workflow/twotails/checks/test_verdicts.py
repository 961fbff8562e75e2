"""The test set's own labels, weighed as the data's are."""

import numpy as np
import pandas as pd

from twotails.checks.evidence import Evidence
from twotails.checks.labels.label_quality import SMALLEST_CLASS, weigh_labels
from twotails.checks.labels.sources import gather_sources
from twotails.checks.neighbours import NEIGHBOUR_COUNT
from twotails.checks.probe import MOST_FITTED, probe
from twotails.checks.spaces import Space, unit_features
from twotails.checks.verdicts import ACTIONS, choose_cut
from twotails.data.halves import assign
from twotails.data.labels import as_test_ids, encode
from twotails.data.neighbours import nearest
from twotails.store.stored import Stored, hold
from twotails.store.tables.runs import HELD_OUT
from twotails.store.tables.table import Notes
from twotails.store.tables.test_set import TEST_VERDICTS
from twotails.store.tables.vectors import to_list_column

# A training copy would hand a wrong label back, and make it look right.
TRUST_IN_A_COPY = 1e-3


def judge_test_labels(evidence: Evidence) -> Stored:
    tables = evidence.tables
    hashes = tables.read("test_inputs", ["example_id", "content_hash"])
    test, leaks = tables.read("test_labels").merge(hashes), tables.read("leaks")
    if test.empty:
        return hold(TEST_VERDICTS)
    notes: Notes = {"noise_rate": None}
    if obstacle := _obstacle(test, evidence):
        posteriors = test.assign(p_mislabeled=0.0, rival_label=test["label"], doubt=obstacle)
    else:
        posteriors, notes = _weigh(test, leaks, evidence)

    wrong, is_judged = posteriors["p_mislabeled"], posteriors["doubt"].isna()
    is_flagged = is_judged & (wrong > choose_cut(wrong, evidence.settings.verdicts))
    cases, ids = [~is_judged, is_flagged], as_test_ids(test["example_id"])
    reasons = [posteriors["doubt"], "the data and the other test examples point to another class"]
    table = test.assign(
        example_id=ids,
        verdict=np.select(cases, ["undetermined", "mislabeled"], "typical"),
        reason=np.select(cases, reasons, "its label holds up"),
        p_mislabeled=wrong.where(is_judged),
        suggested_label=posteriors["rival_label"].where(is_flagged, test["label"]),
        is_leaked=ids.isin(leaks["test_id"]),
    )
    return hold(TEST_VERDICTS, table.assign(action=table["verdict"].map(ACTIONS)), notes)


def _obstacle(test: pd.DataFrame, evidence: Evidence) -> str | None:
    if evidence.packed.kind != "features":
        return "a test label is judged by its embedding, and this model has none"
    if (test.groupby("label")["content_hash"].nunique() >= SMALLEST_CLASS).sum() < 2:
        return f"the test set lacks two classes of {SMALLEST_CLASS} independent examples"
    return None


def _weigh(
    test: pd.DataFrame, leaks: pd.DataFrame, evidence: Evidence
) -> tuple[pd.DataFrame, Notes]:
    """The test set judges itself fold by fold, and a model of the data stands for the networks.

    By that model alone, the data's consistent errors would be laid at the test set's door.
    """
    packed, (labels, classes) = evidence.packed, encode(test["label"])
    positions = packed.test.set_index("example_id").loc[test["example_id"], "position"]
    features, rows = unit_features(packed, positions.to_numpy()), np.arange(len(test))

    data = evidence.examples_with("posteriors").sample(frac=1, random_state=0)
    is_copy = data["example_id"].isin(leaks["example_id"])
    data["trust"] = (1 - data["p_mislabeled"]).mask(is_copy, TRUST_IN_A_COPY)
    data = data[data["label"].isin(classes)].head(MOST_FITTED)
    taught = unit_features(packed, packed.positions(data["example_id"]))
    codes = np.searchsorted(classes, data["label"])
    guesses = probe(taught, codes, data["trust"].to_numpy(), features, len(classes))

    sure = guesses[rows, labels]
    examples = assign(test, [test["content_hash"]], seed=0)
    examples = examples.assign(held_out_confidence=sure, confidence_a=sure)
    neighbours = nearest(features, examples["unit"].to_numpy(), rows, count=NEIGHBOUR_COUNT)
    held_out = {"row_id": rows, "probabilities": to_list_column(guesses)}
    runs = [hold(HELD_OUT, held_out, {"seed": 0, "half": 0})]
    sources = gather_sources(examples, [Space(features, rows)], neighbours, runs)
    posteriors, _, notes = weigh_labels(examples, sources)
    return posteriors, notes

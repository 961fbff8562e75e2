import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("TWOTAILS_DATA", ""))
pytestmark = pytest.mark.skipif(
    not os.environ.get("TWOTAILS_DATA"), reason="TWOTAILS_DATA does not name the real data sets"
)


def test_cifar10_with_human_labels(read):
    result = read(DATA / "cifar10", label_column="human_random1", truth_column="label", first=500)
    examples = result.dataset.examples
    assert list(examples["true_label"][:3]) == ["frog", "truck", "truck"]
    assert (examples["label"] != examples["true_label"]).mean() == pytest.approx(0.17, abs=0.05)
    assert (result.test_labels[:3], len(result.test_labels)) == (["cat", "ship", "ship"], 500)


def test_cifar100_needs_a_choice_of_labels(refusal):
    assert "'fine_label', 'coarse_label'" in refusal(DATA / "cifar100")


def test_sst2_is_read_in_full(read):
    result = read(DATA / "sst2")
    assert (len(result.labels), len(result.test_labels), result.skipped) == (67_349, 872, {})

"""The default backbones, on a little real data."""

import pytest
from sklearn.metrics import roc_auc_score

from audits import audit

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("path", "count", "floor"),
    [("cifar10/train-00000-of-00002.parquet", 250, 0.95), ("sst2/train.tsv", 600, 0.85)],
)
def test_planted_flips_are_found(real_data, path, count, floor):
    found = audit(real_data / path, first=count, stratify={"kind": "flips"})
    is_wrong = found.table("truth")["is_mislabeled"]
    assert roc_auc_score(is_wrong, found.verdicts["p_mislabeled"]) > floor

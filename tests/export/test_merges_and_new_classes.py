import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import twotails
from report.stored_audit import export, store_audit, store_reviews
from twotails.errors import UserError

PETS = pd.DataFrame(
    {"text": list("abcdefg"), "label": ["cat", "kitten", "a=b", "dog"] + 3 * ["kitten"]}
)
VERDICTS = {"0": ("mislabeled", 0.9, "kitten"), "4": ("mislabeled", 0.9, "dog")}


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    stray = {"3": ("undetermined", 0.5, "cat")}
    return store_reviews(tmp_path_factory.mktemp("pets"), PETS, VERDICTS | stray, first=6)


def test_a_merged_class_is_gone_from_unaudited_rows_and_from_suggestions(audit, tmp_path):
    cleaned = export(audit, tmp_path / "out.csv", "--merge", "kitten=cat")
    assert cleaned["label"].tolist() == ["cat", "cat", "a=b", "dog", "dog", "cat", "cat"]
    assert cleaned.index[cleaned["change_reason"].str.contains("merged")].tolist() == list("156")
    assert cleaned.loc["6", "verdict"] == "not audited"


def test_a_suspect_that_the_merge_puts_right_is_not_dropped(audit):
    cleaned = twotails.load(audit).export(merge={"kitten": "cat"}, drop=True)
    assert cleaned["example_id"].tolist() == list("012356")


def test_merges_follow_each_other_and_a_name_may_hold_the_sign(audit, tmp_path):
    cleaned = export(audit, tmp_path / "out.csv", "--merge", "kitten=a=b", "--merge", "a=b=cat")
    assert set(cleaned["label"]) == {"cat", "dog"}


@pytest.mark.parametrize(
    ("merges", "message"),
    [
        (["kitten=cta"], "'cta', which is no class. Did you mean 'cat'"),
        (["kitten"], "OLD=NEW"),
        (["cat=cat"], "circle"),
        (["cat=dog", "dog=cat"], "circle"),
        (["cat=dog", "cat=kitten"], "both 'dog' and 'kitten'"),
    ],
)
def test_merges_that_make_no_sense_write_nothing(audit, tmp_path, merges, message):
    with pytest.raises(UserError, match=message):
        export(audit, tmp_path / "out.csv", *(f"--merge={each}" for each in merges))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("row", ["2,relabel,bird", "3,relabel,../bird", "3,accept,bird"])
def test_a_new_class_needs_a_stray_and_a_plain_name(audit, tmp_path, row):
    (file := tmp_path / "decisions.csv").write_text(f"example_id,decision,new_label\n{row}\n")
    with pytest.raises(UserError, match="not a class of the data"):
        export(audit, tmp_path / "out.csv", "--decisions", file)


def test_a_new_class_turns_class_numbers_into_their_names(tmp_path):
    names = {"info": {"features": {"label": {"names": ["neg", "pos"], "_type": "ClassLabel"}}}}
    columns, source = {"text": list("abc"), "label": [0, 0, 1]}, tmp_path / "data.parquet"
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(names)}), source)
    audit = store_audit(tmp_path / "out", source, {"1": ("undetermined", 0.5, "pos")})
    (file := tmp_path / "decisions.csv").write_text("example_id,decision,new_label\n1,relabel,0\n")
    for to in ("cleaned.csv", "cleaned.parquet"):
        assert export(audit, tmp_path / to, "--decisions", file)["label"].tolist() == [
            "neg",
            "0",
            "pos",
        ]

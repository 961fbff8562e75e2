import json
import os

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from report.stored_audit import FORMULA, MARKUP, MATHS, REVIEWS, export, store_audit, store_reviews
from twotails.errors import UserError

RELABELLED = [FORMULA, MATHS, "cat", "cat", "cat", MARKUP, FORMULA, MATHS, ""]


@pytest.fixture
def audit(tmp_path):
    return store_reviews(tmp_path)


def test_by_default_the_mislabeled_are_relabelled_and_every_row_stays(audit, tmp_path):
    cleaned = export(tmp_path / "out", tmp_path / "cleaned.parquet")
    assert cleaned.index.tolist() == REVIEWS["id"].tolist()
    assert cleaned["label"].tolist() == RELABELLED
    assert cleaned["original_label"].tolist() == REVIEWS["label"].tolist()
    assert cleaned["text"].tolist() == REVIEWS["text"].tolist()
    assert cleaned["change"].tolist() == ["relabelled"] * 4 + [""] * 5
    assert cleaned.loc["unlabelled", "verdict"] == "skipped"


def test_csv_is_safe_for_a_spreadsheet_unless_verbatim(audit, tmp_path, capsys):
    safe = export(audit, tmp_path / "safe.csv")
    assert safe["note"].tolist()[:3] == ["1", "-1", "'@home"]
    assert (safe.index[2], safe["label"].iloc[0]) == ("'=A1", "'=1+1")
    assert "Escaped 8 cell(s)" in capsys.readouterr().out
    verbatim = export(audit, tmp_path / "verbatim.csv", "--verbatim")
    assert verbatim["label"].tolist() == RELABELLED
    assert verbatim["text"].tolist() == REVIEWS["text"].tolist()
    assert (tmp_path / "verbatim.csv").read_bytes().startswith(b"example_id,label,")
    assert "Escaped" not in capsys.readouterr().out


def test_dropping_spares_the_rare(audit, tmp_path):
    cleaned = export(audit, tmp_path / "cleaned.csv", "--drop", "--cut", "0.2")
    assert cleaned.index.tolist() == ["e", "g", "h", "unlabelled"]
    assert set(cleaned["change"]) == {""}


def test_suspects_without_a_decision_change_only_when_asked(audit, tmp_path, capsys):
    (file := tmp_path / "decisions.csv").write_text("example_id,decision\n007,keep\nd,accept\n")
    exact = export(audit, tmp_path / "exact.csv", "--decisions", file)
    assert exact.index[exact["change"] != ""].tolist() == ["d"]
    assert "2 example(s) called mislabeled have no decision" in capsys.readouterr().out
    more = export(audit, tmp_path / "more.parquet", "--decisions", file, "--accept-rest")
    assert more["label"].tolist() == ["cat", *RELABELLED[1:]]


def test_class_numbers_keep_their_type_and_names(tmp_path):
    names = {"info": {"features": {"kind": {"names": ["neg", "pos"], "_type": "ClassLabel"}}}}
    columns = {"text": list("abcd"), "kind": pa.array([0, 0, 1, -1], pa.int8()), "label": [5] * 4}
    source = tmp_path / "data.parquet"
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(names)}), source)
    wrong = {"0": ("mislabeled", 0.9, "pos")}
    audit = store_audit(tmp_path / "out", source, wrong, label_column="kind")
    cleaned = export(audit, tmp_path / "cleaned.parquet")
    assert (cleaned["label"].tolist(), cleaned["label"].dtype) == ([1, 0, 1, -1], "int8")
    assert cleaned["source_label"].tolist() == [5] * 4
    stored = json.loads(pq.read_schema(tmp_path / "cleaned.parquet").metadata[b"huggingface"])
    assert stored["info"]["features"]["label"]["names"] == ["neg", "pos"]
    assert export(audit, tmp_path / "cleaned.csv")["label"].tolist() == ["pos", "neg", "pos", "-1"]


def test_a_sample_exports_every_row_in_the_users_spelling(tmp_path):
    table = pd.DataFrame({"text": list("abcd"), "label": ["1.0", "2.0", "1.0", "2.0"]})
    audit = store_reviews(tmp_path, table, {"0": ("mislabeled", 0.9, "2")}, first=3)
    cleaned = export(audit, tmp_path / "cleaned.csv")
    assert cleaned["label"].tolist() == ["2.0", "2.0", "1.0", "2.0"]
    assert cleaned.loc["3", "verdict"] == "not audited"


@pytest.mark.parametrize(
    ("to", "message"),
    [
        ("reviews.csv", "the audited data"),
        ("alias.csv", "the audited data"),
        ("out/results/audit/verdicts.parquet", "the audit's own results"),
        ("cleaned.xlsx", "ends in .csv or .parquet"),
    ],
)
def test_places_that_are_never_written(audit, tmp_path, to, message):
    (tmp_path / "alias.csv").symlink_to("reviews.csv")
    with pytest.raises(UserError, match=message):
        export(audit, tmp_path / to, "--overwrite")


def test_an_earlier_export_is_replaced_only_when_asked(audit, tmp_path):
    export(audit, tmp_path / "cleaned.csv")
    with pytest.raises(UserError, match="exists already"):
        export(audit, tmp_path / "cleaned.csv", "--drop")
    assert len(export(audit, tmp_path / "cleaned.csv", "--drop", "--overwrite")) == 5


def test_a_changed_source_is_refused_but_a_touched_one_is_not(audit, tmp_path):
    os.utime(tmp_path / "reviews.csv", (0, 0))
    assert export(audit, tmp_path / "touched.parquet")["label"].tolist() == RELABELLED
    REVIEWS.replace("fifth", "other").to_csv(tmp_path / "reviews.csv", index=False)
    with pytest.raises(UserError, match="has changed since the audit"):
        export(audit, tmp_path / "changed.csv")


def test_planted_flips_are_refused_and_a_self_check_is_passed_over(audit, tmp_path):
    planted = store_reviews(tmp_path, name="audit-self-check", planted="flips")
    with pytest.raises(UserError, match="planted noise"):
        export(planted, tmp_path / "cleaned.csv")
    assert len(export(tmp_path / "out", tmp_path / "cleaned.csv")) == len(REVIEWS)
    store_reviews(tmp_path, name="second")
    with pytest.raises(UserError, match="several experiments: 'audit', 'second'"):
        export(tmp_path / "out", tmp_path / "other.csv")

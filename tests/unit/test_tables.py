from dataclasses import replace

import pandas as pd
import pytest

from twotails.errors import UserError
from twotails.store.tables.columns import declare
from twotails.store.tables.data import EXAMPLES, SKIPPED, TRUTH

ROWS = {"example_id": ["007", "NA"], "reason": ["=1+1", "né"]}


@pytest.fixture
def path(tmp_path):
    SKIPPED.write(tmp_path / "table.parquet", ROWS, {"why": [1]})
    return tmp_path / "table.parquet"


def test_rows_and_notes_come_back(path):
    assert SKIPPED.read(path).to_dict("list") == ROWS
    assert SKIPPED.notes(path) == {"why": [1]}


def test_a_failed_write_leaves_the_old_table_and_nothing_else(path):
    with pytest.raises(ValueError, match="null"):
        SKIPPED.write(path, {"example_id": ["a", "b"], "reason": ["x", None]})
    assert SKIPPED.read(path).to_dict("list") == ROWS
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:40]), "is damaged"),
        (lambda path: pd.DataFrame(ROWS).to_parquet(path), "not a skipped table"),
        (lambda path: TRUTH.write(path, TRUTH.empty()), "not a skipped table"),
        (lambda path: replace(SKIPPED, version=99).write(path, ROWS), "Upgrade twotails"),
        (
            lambda path: replace(SKIPPED, schema=SKIPPED.schema.remove(1)).write(path, ROWS),
            "lacks the string column 'reason'",
        ),
    ],
)
def test_reads_are_checked(path, spoil, cause):
    spoil(path)
    with pytest.raises(UserError, match=cause):
        SKIPPED.read(path)


def test_a_column_that_came_later_reads_as_null_from_an_older_file(tmp_path):
    older = declare("examples", *(field for field in EXAMPLES.schema if field.name != "subgroup"))
    older.write(tmp_path / "old.parquet", {"example_id": ["a"], "label": ["cat"]})
    assert (older.version, EXAMPLES.version) == (1, 2)
    rows = EXAMPLES.read(tmp_path / "old.parquet")
    assert (list(rows), rows["label"][0]) == (EXAMPLES.schema.names, "cat")
    assert EXAMPLES.read(tmp_path / "old.parquet", ["subgroup"])["subgroup"].isna().tolist() == [
        True
    ]

import numpy as np
import pandas as pd
import pytest

from made_up_kinds import inputs_of, loans
from twotails.config.data import Data
from twotails.config.model import Model
from twotails.data.ingest import read_dataset
from twotails.errors import UserError
from twotails.modalities.base import UnusableError
from twotails.modalities.registry import MODALITIES
from twotails.modalities.table_coding import Categories, Numbers, TableCoding
from twotails.models.feed import feed
from twotails.store.stored import InMemory
from twotails.store.tables.data import INPUTS
from twotails.store.tables.vectors import to_matrix

TABLE = MODALITIES["table"]


def rows_of(columns):
    return inputs_of("table", pd.DataFrame(columns).to_dict("records"))


def test_a_row_is_the_same_from_a_csv_and_from_typed_columns_in_another_order():
    typed = TABLE.check({"age": 39.0, "town": "Ély", "debt": float("nan")}, 0)
    spelt = TABLE.check({"debt": "", "town": " E\u0301ly", "age": "\uff139"}, 0)
    assert typed["content_hash"] == spelt["content_hash"]
    assert TABLE.values_of(typed) == {"age": "39", "town": "Ély", "debt": None}
    with pytest.raises(UnusableError, match="every feature is missing"):
        TABLE.check({"age": None, "town": ""}, 0)


@pytest.mark.parametrize(
    "rising",
    [
        ["-3", "2", "10", "1e9"],
        ["0,5", "2,25", "10", "11,5"],
        ["$90", "$900.50", "$1,200", "$1,000,000"],
        ["900", "1,200", "2,500", "30,000"],
        ["1999-12-31", "2020-01-02", "2020-01-02 10:00", "2021-01-01"],
    ],
)
def test_numbers_and_dates_keep_their_order_and_a_mark_for_none_is_missing(rising):
    inputs = rows_of({"x": [*rising, "?", None], "y": list("aaabbb")})
    codes = TableCoding(inputs).codes(inputs)["x"].to_numpy()
    assert (np.diff(codes[:4]) > 0).all()
    assert np.isnan(codes[4:]).all()


def test_a_column_is_numbers_categories_or_unused_as_a_whole():
    coding = TableCoding(
        rows_of(
            {
                "count": ["typo", *map(str, range(39))],
                "district": ["02134", "90210"] * 20,
                "size": ["1", "2", "3", "many"] * 10,
                "note": [f"call {number}" for number in range(40)],
                "constant": ["x"] * 40,
            }
        )
    )
    kinds = {name: type(column) for name, column in coding.columns.items()}
    assert kinds == {"count": Numbers, "district": Categories, "size": Categories}
    assert len(coding.warnings) == 1
    assert "'note'" in coding.warnings[0]
    with pytest.raises(UserError, match="no column of the table can tell"):
        TableCoding(rows_of({"note": list("abcdef")}))


def test_a_test_set_is_coded_as_the_data_is():
    table = loans(60).drop(columns="label")
    test = table.iloc[[5, 5], ::-1].assign(job=[table["job"][5], "pilot"])
    of_data, of_test = TABLE.own_features([rows_of(table), rows_of(test)])
    known, (same, unseen) = (to_matrix(each.arrow()["features"]) for each in (of_data, of_test))
    np.testing.assert_array_equal(same, known[5])
    assert np.count_nonzero(same != unseen) == 1
    with pytest.raises(UserError, match="test set lacks the column 'job'"):
        TABLE.own_features([rows_of(table), rows_of(test.drop(columns="job"))])


def test_a_network_without_a_backbone_takes_the_coded_rows():
    inputs = rows_of(loans(60).drop(columns="label")), inputs_of("table", [])
    packed = feed(Model(name="mlp"), inputs, None, 1).in_memory()
    # Eight numbers, a mark for a missing age, four towns with the missing one, and three jobs.
    assert packed.array.shape == (60, 16)
    assert np.isfinite(packed.array).all()


@pytest.mark.parametrize(
    "spell",
    [
        "${:,.2f}".format,
        lambda amount: f"{amount:_.2f} €".replace(".", ",").replace("_", "."),
        lambda amount: f"{amount:_.2f}".replace(".", ",").replace("_", "\u202f"),
        lambda amount: f"{amount:_.2f}".replace("_", "'"),
    ],
)
def test_amounts_as_spreadsheets_show_them_are_numbers_and_no_text(tmp_path, spell):
    amounts = np.random.default_rng(0).permutation(40) * 310.25 + 200
    table = {"income": map(spell, amounts), "town": ["Bern", "Graz"] * 20, "label": [*"aabb"] * 10}
    pd.DataFrame(table).to_csv(tmp_path / "a.csv", index=False, sep=";")
    inputs = InMemory(INPUTS)
    read_dataset(Data(path=str(tmp_path / "a.csv")), inputs=inputs, test_inputs=InMemory(INPUTS))
    ranks = TableCoding(inputs).codes(inputs)["income"]
    assert ranks.argsort().tolist() == amounts.argsort().tolist()

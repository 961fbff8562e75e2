import runpy

import pytest

from projects import ROOT
from twotails.store.tables import data, evaluation, runs, scores, studies
from twotails.store.tables.table import Table

GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_the_page_is_current(name):
    stored = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert stored == GENERATOR["PAGES"][name](), "run: envs/run python docs/generate.py"


def test_every_table_is_described():
    declared = [
        each
        for module in (data, evaluation, runs, scores, studies)
        for each in vars(module).values()
    ]
    described = [*sum(GENERATOR["PLACES"].values(), []), *GENERATOR["ELSEWHERE"].values()]  # noqa: RUF017
    assert {each.name for each in declared if isinstance(each, Table)} == {
        t.name for t in described
    }

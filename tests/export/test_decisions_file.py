import pandas as pd
import pytest

from twotails.errors import UserError
from twotails.review.decisions import read_decisions
from twotails.review.fingerprints import fingerprint

VERDICTS = pd.DataFrame(
    {
        "example_id": ["007", "1E5", "=A1", "7", "é"],
        "label": ["true", "=1+1", "café", "01", "true"],
        "suggested_label": "café",
        "is_outlier": False,
        "fingerprint": [f"x00000000000{number}" for number in range(5)],
    }
)
HEADER = "example_id,label,decision,new_label,fingerprint\n"
# As the first release downloads it. Every later one must read it.
DOWNLOADED = f"""{HEADER}007,true,accept,'=1+1,x000000000000
1E5,'=1+1,relabel,café,x000000000001
'=A1,café,relabel,true,x000000000002
é,true,drop,,x000000000004
"""
EXPECTED = {
    "007": ("accept", "=1+1"),
    "1E5": ("relabel", "café"),
    "=A1": ("relabel", "true"),
    "é": ("drop", "true"),
}
CONVERTED = DOWNLOADED.replace("007,", "7,").replace("1E5", "1.00E+05").replace("true", "TRUE")


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "decisions.csv").write_bytes(text.encode(encoding))
        return read_decisions(tmp_path / "decisions.csv", VERDICTS)

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (DOWNLOADED, "utf-8"),
        (DOWNLOADED.replace("'", ""), "utf-8-sig"),
        (CONVERTED.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (DOWNLOADED.replace("é", "e\u0301"), "utf-8"),
        (CONVERTED.replace(",", "\t"), "utf-16"),
        (f"My review,,,,\n{DOWNLOADED},,,,\n".replace("\n", ",,\n"), "utf-8"),
    ],
)
def test_it_reads_alike_however_a_spreadsheet_saved_it(read, text, encoding):
    assert read(text, encoding) == EXPECTED


def test_rows_typed_by_hand_go_by_their_id(read):
    typed = "Example ID,Decision,New label\n100000,Relabel,1\né,accept,\n7,,\n"
    assert read(typed) == {"1E5": ("relabel", "01"), "é": ("accept", "café")}
    assert read(HEADER) == {}


def test_keep_may_repeat_the_given_label(read):
    assert read(f"{HEADER}é,true,keep,TRUE,") == {"é": ("keep", "true")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}007,true,keep,,xffffffffffff", "another data set"),
        (f"{HEADER}007,café,keep,,", "another data set"),
        (f"{HEADER}é,,keep,,x000000000000", "has the fingerprint of '007'"),
        (f"{HEADER}é,,kep,,", "Did you mean 'keep'"),
        (f"{HEADER}é,,,true,", "has the decision ''"),
        (f"{HEADER}é,,keep,café,", "is to keep its label 'true', but has the new_label 'café'"),
        (f"{HEADER}é,,keep,no class,", "is to keep its label"),
        (f"{HEADER}é,,relabel,,", "has no new_label"),
        (f"{HEADER}é,,relabel,caf?,", "not a class"),
        (f"{HEADER}é,,keep,,\né,,drop,,", "two different decisions"),
        ("example_id,label\né,true", "no column 'decision'"),
    ],
)
def test_each_mistake_has_its_message(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_the_fingerprints_recipe_never_changes():
    assert fingerprint("cat/é.png", "ab12", "cat") == "x33c4aa5ee26d"

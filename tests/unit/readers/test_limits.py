"""Small files that stand for huge tables are refused, or sampled, without being unpacked."""

import gzip
import tracemalloc

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from twotails.data.readers import encoding, sheet
from unit.readers.samples import texts, write, write_table

MOST_BYTES = 200_000_000


def repeated(values, count):
    places = pa.array(np.resize(np.arange(len(values), dtype=np.int8), count))
    return pa.DictionaryArray.from_arrays(places, pa.array(values))


def write_plain(path, **columns):
    """The dictionaries are only Parquet's own, as in any file of repeated cells."""
    pq.write_table(pa.table(columns), path, store_schema=False, compression="zstd")
    return path


@pytest.fixture
def little_memory():
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MOST_BYTES


def test_millions_of_rows_are_refused_or_sampled_unread(tmp_path, read, refusal, little_memory):
    columns = {"text": repeated(texts(2), 5_000_001), "label": repeated(["a", "b"], 5_000_001)}
    path = write_plain(tmp_path / "a.parquet", **columns)
    assert "limit of 1,000,000 examples" in refusal(path)
    assert "limit of 5,000,000 rows" in refusal(path, classes=["a", "b"])
    sample = read(path, limit=50)
    assert max(map(int, sample.ids)) > 4_000_000
    assert sample.labels == ["ab"[int(number) % 2] for number in sample.ids]
    assert sample.inputs["text"] == [texts(2)[int(number) % 2] for number in sample.ids]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("a.csv", "text,label\n", "x,a\n"), ("a.jsonl", "", '{"text": "x", "label": 1}\n')],
)
def test_rows_past_the_limit_are_not_read(tmp_path, refusal, name, header, row):
    content = (header + row * 1_000_001 + '"broken').encode()
    assert "limit of 1,000,000 examples" in refusal(
        write(tmp_path / f"{name}.gz", gzip.compress(content, 1))
    )


def test_first_stops_reading(tmp_path, read):
    path = write(tmp_path / "a.csv", "text,label\n" + "x,a\ny,b\n" * 200 + 'too,many,cells\n"open')
    assert read(path, first=3).labels == ["a", "b", "a"]


@pytest.mark.parametrize("column", ["text", "label", "id"])
def test_a_huge_repeated_cell(tmp_path, refusal, little_memory, column):
    columns = {"text": texts(400), "label": ["a", "b"] * 200, "id": list(range(400))}
    columns[column] = repeated(["x " * 1_000_000], 400)
    message = refusal(write_plain(tmp_path / "a.parquet", **columns))
    assert "limit of 1,000,000 characters" in message


def test_long_ids_add_up(tmp_path, refusal, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_CHARACTERS_HELD", 30)
    path = write_table(tmp_path / "a.csv", id=texts(2), text=texts(2), label=["a", "b"])
    assert "limit of 30 characters in all" in refusal(path)


def test_classes(tmp_path, refusal):
    names = [f"class {number}" for number in range(100_001)]
    path = write_plain(tmp_path / "a.parquet", text=names, label=names)
    assert "limit is 100,000 classes" in refusal(path)


def test_columns(tmp_path, refusal):
    header = ",".join(f"x{number}" for number in range(50_000))
    path = write(tmp_path / "a.csv", f"{header},label\n{'0,' * 50_000}a\n")
    assert "50,001 columns, and the limit is 50,000" in refusal(path)


def test_a_line_without_end(tmp_path, refusal, monkeypatch):
    monkeypatch.setattr(encoding, "LONGEST_LINE", 100)
    assert "line past the limit of 100" in refusal(write(tmp_path / "a.json", "[" + "{}, " * 50))


def test_a_stray_cell_far_out_in_a_workbook(tmp_path, refusal):
    book = openpyxl.Workbook()
    book.active.append(["text", "label"])
    book.active["XFD1000000"] = "oops"
    book.save(tmp_path / "a.xlsx")
    assert "reaches to XFD1000000, past the limit" in refusal(tmp_path / "a.xlsx")

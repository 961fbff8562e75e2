import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from unit.readers.samples import embedded_images, write, write_images, write_table


def test_image_paths_are_relative_to_the_table_with_either_slash(tmp_path, read, monkeypatch):
    files = ["img/a b.png", "img/c.JPG", "img/e\u0301.png", "img/d.png"]
    write_images(tmp_path / "set", *files)
    cells = ["img/a b.png", "img\\c.JPG", "./img/é.png", str(tmp_path / "set/img/d.png")]
    cells += ["img/gone.png", "", "https://example.invalid/a.png"]
    write_table(tmp_path / "set/labels.csv", where=cells, label=list("abababa"))
    monkeypatch.chdir(tmp_path)
    result = read("set/labels.csv")
    assert result.ids == list("0123")
    assert result.inputs["path"] == [str(tmp_path / "set" / file) for file in files]
    assert result.skipped["4"] == f"missing image file: {tmp_path}/set/img/gone.png"
    assert result.skipped["5"].startswith("missing image")
    assert "URL" in result.skipped["6"]


def test_embedded_images_are_known_without_metadata(tmp_path, read):
    write_images(tmp_path, "beside.png")
    good = embedded_images(1)[0]
    cut = {"bytes": good["bytes"][:60], "path": "cut.png"}
    cells = [None, good, cut, {"bytes": None, "path": "beside.png"}]
    result = read(write_table(tmp_path / "data.parquet", x=cells, label=[0, 0, 1, 1]))
    assert result.inputs["image"] == [good["bytes"], None]
    assert result.inputs["path"] == [None, str(tmp_path / "beside.png")]
    assert result.inputs["content_hash"][0] == hashlib.sha256(good["bytes"]).hexdigest()
    assert list(result.skipped) == ["0", "2"]


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
def test_embeddings_and_their_faults(tmp_path, read, suffix):
    good = [[0.5, -1.0, 2.0], [1e-3, 0.0, 4.0]]
    cells = [[1.0, 2.0], good[0], [1.0, float("nan"), 3.0], None, [1.0, 1e300, 3.0], good[1]]
    result = read(write_table(tmp_path / f"data.{suffix}", x=cells, label=[0, 0, 0, 1, 1, 1]))
    assert np.array_equal(result.inputs["features"], np.float32(good))
    assert result.inputs["content_hash"][0] == hashlib.sha256(np.float32(good[0])).hexdigest()
    assert result.skipped == {
        "0": "the embedding has length 2 instead of 3",
        "2": "the embedding holds a value that is not finite",
        "3": "empty embedding",
        "4": "the embedding holds a value that is not finite",
    }


@pytest.mark.parametrize("kind", [pa.list_(pa.float16(), 2), pa.large_list(pa.int8())])
def test_other_list_types(tmp_path, read, kind):
    vectors = pa.array([[1, 2], [3, 4]]).cast(kind)
    pq.write_table(pa.table({"x": vectors, "label": [0, 1]}), tmp_path / "data.parquet")
    assert read(tmp_path).inputs["features"] == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "content", ['x,y\n"[ 1.  2.\n 3.]",a\n[4 5 6],b', "x;y\n[1, 2, 3];a\n[4, 5, 6];b"]
)
def test_printed_vectors(tmp_path, read, content):
    result = read(write(tmp_path / "data.csv", content))
    assert result.inputs["features"] == [[1, 2, 3], [4, 5, 6]]

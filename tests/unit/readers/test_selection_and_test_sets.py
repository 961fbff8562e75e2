import io
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

from twotails.config.data import Data
from twotails.data.ingest import read_dataset
from twotails.store.tables.data import EXAMPLES, INPUTS, SKIPPED
from unit.readers.samples import embedded_images, texts, write_images, write_table

NAMES = {"label": ["cat", "dog"], "human": ["cat", "dog"]}


def write_texts(path, labels, **columns):
    return write_table(path, text=texts(len(labels)), label=labels, **columns)


@pytest.fixture(params=[".", "data"])
def shards(tmp_path, request):
    folder = tmp_path / request.param
    for shard in range(2):
        columns = {"img": embedded_images(4, 4 * shard), "label": [0, 1] * 2, "human": [1, 0] * 2}
        write_table(folder / f"train-0000{shard}-of-00002.parquet", NAMES, **columns)
    columns = {"img": embedded_images(6, 8), "label": [1, 1, 0] * 2}
    write_table(folder / "test-00000-of-00001.parquet", NAMES, **columns)
    return tmp_path


def test_shards_give_the_data_and_its_test_set(read, shards):
    result = read(shards)
    assert (result.ids, result.labels) == (list("01234567"), ["cat", "dog"] * 4)
    assert result.inputs["image"] == [image["bytes"] for image in embedded_images(8)]
    assert result.test_labels == ["dog", "dog", "cat"] * 2


@pytest.mark.parametrize("truth", ["label", None])
def test_a_test_set_may_lack_the_label_column(read, shards, truth):
    result = read(shards, label_column="human", truth_column=truth, first=3)
    assert (result.labels, result.test_labels) == (["dog", "cat", "dog"], ["dog", "dog", "cat"])
    assert "no column 'human', so its labels come from 'label'" in result.layout


def test_shards_that_disagree_are_refused(tmp_path, refusal):
    write_texts(tmp_path / "a.parquet", [0, 1], class_names={"label": ["x", "y"]})
    write_texts(tmp_path / "b.parquet", [0, 1], class_names={"label": ["y", "x"]})
    assert "b.parquet has other columns or class names" in refusal(tmp_path)


def test_selection_comes_before_decoding(tmp_path, read):
    path = write_table(tmp_path / "a.jsonl", text=["a", "b", "c" * 2_000_000], label=[0, 1, 1])
    assert read(path, first=2).ids == ["0", "1"]


def test_limit_is_a_seeded_sample_in_file_order(tmp_path, read):
    write_texts(tmp_path / "train.csv", [0, 1] * 50)
    write_texts(tmp_path / "test.csv", [0, 1] * 50)
    result = read(tmp_path, limit=10)
    assert (len(result.ids), len(result.test_labels)) == (10, 10)
    assert result.ids == sorted(result.ids, key=int) == read(tmp_path, limit=10).ids
    assert result.inputs["text"] == [texts(100)[int(number)] for number in result.ids]
    assert result.ids != read(tmp_path, limit=10, seed=1).ids


def test_validation_stands_in_for_an_unlabelled_test_set(tmp_path, read):
    write_texts(tmp_path / "train.tsv", [0, 1, 1])
    write_texts(tmp_path / "dev.tsv", [1, 0])
    write_texts(tmp_path / "test.tsv", [-1, -1])
    result = read(tmp_path)
    assert (result.labels, result.test_labels) == (["0", "1", "1"], ["1", "0"])
    assert "test.tsv holds no usable test example" in result.warnings


def test_a_folder_of_unrelated_tables_needs_a_choice(tmp_path, refusal):
    write_texts(tmp_path / "latest.csv", [0, 1])
    write_texts(tmp_path / "old.csv", [0, 1])
    assert "'latest.csv', 'old.csv'. Name the file" in refusal(tmp_path)


def test_skipped_test_inputs_are_marked(tmp_path, read):
    test = write_texts(tmp_path / "other.jsonl", ["a", "", "new"])
    result = read(write_texts(tmp_path / "data.csv", ["a", "", "b"]), test=str(test))
    assert result.test_labels == ["a"]
    assert result.skipped == {
        "1": "empty label",
        "test/1": "test set: empty label",
        "test/2": "test set: its label does not occur in the data",
    }


def test_a_named_test_set_must_be_usable(tmp_path, refusal):
    data = write_texts(tmp_path / "data.csv", ["a", "b"])
    unlabelled = write_texts(tmp_path / "other.csv", ["", ""])
    assert "other.csv holds no usable test example" in refusal(data, test=str(unlabelled))
    assert "same kind" in refusal(data, test=str(write_images(tmp_path / "images", "a/1.png")))


def test_test_share_takes_from_each_class_and_spares_a_class_of_one(tmp_path, read):
    path = write_texts(tmp_path / "data.csv", ["a"] * 80 + ["b"] * 20 + ["lone"])
    result = read(path, test_share=0.2)
    assert Counter(result.test_labels) == {"a": 16, "b": 4}
    assert sorted(result.inputs["text"] + result.test_inputs["text"]) == sorted(texts(101))
    alone = read_dataset(Data(path=str(path), test_share=0.2))
    assert alone.test_examples.equals(result.dataset.test_examples)


@pytest.mark.parametrize("seed", range(3))
def test_test_share_keeps_groups_and_copies_on_one_side(tmp_path, read, seed):
    generator = np.random.default_rng(seed)
    groups = [f"p{n}" if n < 150 else "" for n in generator.integers(200, size=200)]
    columns = {"text": generator.choice(texts(300), 200), "label": [0, 1] * 100, "who": groups}
    path = write_table(tmp_path / "data.csv", **columns)
    result = read(path, group_column="who", test_share=0.3, seed=seed)
    assert 50 <= len(result.test_labels) <= 70
    assert set(result.inputs["text"]).isdisjoint(result.test_inputs["text"])
    kept, held = result.dataset.examples["group"], result.dataset.test_examples["group"]
    assert set(kept.dropna()).isdisjoint(held.dropna())


def test_test_share_of_a_single_group_is_refused(tmp_path, refusal):
    path = write_texts(tmp_path / "data.csv", [0, 1], who=[1, 1])
    assert "cannot hold anything out" in refusal(path, group_column="who", test_share=0.5)


def test_the_digits(tmp_path, read):
    result, digits = read(name="digits", first=257), load_digits()
    assert result.labels == [str(target) for target in digits.target[:257]]
    pixels = Image.open(io.BytesIO(result.inputs["image"][256]))
    assert np.array_equal(pixels, np.rint(digits.images[256] * 255 / 16))
    for table, rows in ((EXAMPLES, result.dataset.examples), (SKIPPED, result.dataset.skipped)):
        table.write(tmp_path / "table.parquet", rows)
        assert table.read(tmp_path / "table.parquet").equals(rows)
    assert list(result.inputs) == INPUTS.schema.names

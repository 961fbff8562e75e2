import pytest
from PIL import Image

from unit.readers.samples import embedded_images, texts, write_table

AB, XY = ["a", "b"], ["x", "y"]


@pytest.fixture
def table(tmp_path):
    return lambda **columns: write_table(tmp_path / "data.parquet", **columns)


def test_label_wins_over_names_like_it(read, table):
    result = read(table(review=texts(2), LABEL=AB, label_text=XY, category=XY, author=XY))
    assert (result.labels, result.inputs["text"]) == (AB, texts(2))


def test_two_label_columns_need_a_choice(read, refusal, table):
    path = table(text=texts(2), fine_label=AB, coarse_label=XY)
    assert "'fine_label', 'coarse_label' could each hold the labels" in refusal(path)
    assert read(path, label_column="Coarse Label").labels == XY
    assert "Did you mean 'fine_label'?" in refusal(path, label_column="fine_lable")


def test_two_input_columns_need_a_choice(read, refusal, table):
    path = table(text=texts(2), embedding=[[1.0, 2.0], [3.0, 4.0]], label=AB)
    assert "'text', 'embedding' could each hold" in refusal(path)
    assert read(path, features_column="embedding").dataset.kind == "features"
    assert read(path, text_column="text").dataset.kind == "text"


def test_embedded_images_win_over_their_file_names(read, table):
    images = embedded_images(2)
    result = read(table(file=["a.png", "b.png"], pixels=images, label=AB))
    assert result.inputs["image"] == [image["bytes"] for image in images]


@pytest.mark.parametrize("truth", ["label", "text", "id"])
def test_the_truth_column_is_given_no_other_role(read, table, truth):
    result = read(table(**{truth: XY, "class": AB, "words": texts(2)}), truth_column=truth)
    assert (result.ids, result.labels, result.inputs["text"]) == (["0", "1"], AB, texts(2))
    assert list(result.dataset.examples["true_label"]) == XY


def test_ids_groups_and_cscores(read, table):
    path = table(ID=[7, 3], name=XY, text=texts(2), label=AB, patient=[1, 1], c=["0.5", "1"])
    result = read(path, group_column="patient", cscore_column="c")
    assert result.ids == ["7", "3"]
    assert list(result.dataset.examples["group"]) == ["1", "1"]
    assert list(result.dataset.examples["cscore"]) == [0.5, 1.0]
    assert read(path, id_column="name").ids == XY


def test_bad_ids_and_cscores_are_refused(refusal, table):
    assert "duplicate ids: 'k'" in refusal(table(id=["k", "k"], text=texts(2), label=AB))
    assert "row 2 has no id" in refusal(table(id=["k", ""], text=texts(2), label=AB))
    assert "'x', which is not a number" in refusal(
        table(text=texts(2), label=AB, c=XY), cscore_column="c"
    )


def test_a_column_of_paths_wins_over_ids_that_look_like_paths(tmp_path, read):
    for name, colour in (("a.png", "red"), ("b.png", "blue")):
        Image.new("RGB", (4, 4), colour).save(tmp_path / name)
    (tmp_path / "t.csv").write_text("example_id,label,path\nx/1.png,cat,a.png\ny/2.png,dog,b.png\n")
    found = read(tmp_path / "t.csv")
    assert found.ids == ["x/1.png", "y/2.png"]
    assert found.inputs["path"] == [str(tmp_path / "a.png"), str(tmp_path / "b.png")]

import hashlib

import pytest
from PIL import Image

from unit.readers.samples import encoded, picture, write, write_images, write_table


def test_names_sizes_and_deeper_folders(tmp_path, read):
    names = ["cat/A.JPG", "cat/my train.png", "chien d'été/deep/er/test_é 1.jpeg"]
    result = read(write_images(tmp_path, *names))
    assert result.ids == names
    assert result.labels == ["cat", "cat", "chien d'été"]
    assert result.inputs["path"] == [str(tmp_path / name) for name in names]
    digest = hashlib.sha256((tmp_path / names[0]).read_bytes()).hexdigest()
    assert result.inputs["content_hash"][0] == digest
    assert (result.skipped, result.test_labels) == ({}, [])


def test_hidden_and_system_entries_are_never_classes(tmp_path, read):
    junk = [".ipynb_checkpoints/a.png", "cat/._a.jpg", "__MACOSX/cat/a.png", "dog/Thumbs.db"]
    junk += ["cat/.ipynb_checkpoints/a-checkpoint.png", ".DS_Store"]
    result = read(write_images(tmp_path, "cat/a.png", "dog/a.png", *junk))
    assert (result.ids, result.skipped) == (["cat/a.png", "dog/a.png"], {})
    assert "passed over" not in result.warnings


@pytest.mark.parametrize("validation", ["val", "valid", "Validation"])
def test_train_and_validation_are_audited_and_test_is_held(tmp_path, read, validation):
    audited = ["train/cat/a.png", "train/dog/a.png", f"{validation}/dog/a.png"]
    result = read(write_images(tmp_path, *audited, "test/cat/a.png"))
    assert dict(zip(result.ids, result.labels, strict=True)) == dict(
        zip(audited, ["cat", "dog", "dog"], strict=True)
    )
    assert result.test_inputs["example_id"] == ["test/cat/a.png"]


def test_train_is_a_class_among_vehicles(tmp_path, read):
    result = read(write_images(tmp_path, "bus/city/a.png", "train/freight/a.png"))
    assert result.labels == ["bus", "train"]


def test_an_unlabelled_test_folder_is_a_warning(tmp_path, read):
    result = read(write_images(tmp_path, "train/cat/a.png", "train/dog/a.png", "test/1.png"))
    assert (result.labels, result.test_labels) == (["cat", "dog"], [])
    assert "not in a class folder" in result.warnings


def test_a_named_test_folder_inside_the_data_is_no_class(tmp_path, read):
    write_images(tmp_path, "cat/a.png", "dog/a.png", "holdout/dog/b.png")
    result = read(tmp_path, test=str(tmp_path / "holdout"))
    assert (result.labels, result.test_labels) == (["cat", "dog"], ["dog"])


def test_bad_files_are_listed_and_nothing_is_changed(tmp_path, read):
    write_images(tmp_path, "cat/a.png", "dog/a.png", "loose.png")
    write(tmp_path / "cat/cut.jpg", encoded(picture(size=(64, 64)), "JPEG")[:-300])
    write(tmp_path / "cat/empty.png", b"")
    write(tmp_path / "cat/page.jpg", "<html>")
    write(tmp_path / "cat/notes.txt", "hello")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    result = read(tmp_path)
    assert result.ids == ["cat/a.png", "dog/a.png"]
    assert {name: reason.split()[0] for name, reason in result.skipped.items()} == {
        "cat/cut.jpg": "truncated",
        "cat/empty.png": "empty",
        "cat/page.jpg": "not",
        "loose.png": "no",
    }
    assert "cat/notes.txt" in result.warnings
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_links_are_followed_but_not_in_circles(tmp_path, read):
    write_images(tmp_path, "data/cat/a.png", "elsewhere/a.png")
    (tmp_path / "data/dog").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/cat/loop").symlink_to(tmp_path / "data")
    (tmp_path / "data/cat/gone.png").symlink_to(tmp_path / "nowhere")
    result = read(tmp_path / "data")
    assert result.ids == ["cat/a.png", "dog/a.png"]
    assert result.skipped["cat/gone.png"].startswith("missing")


def test_first_takes_from_every_class(tmp_path, read):
    write_images(tmp_path, *(f"{label}/{number}.png" for label in "ab" for number in range(4)))
    assert read(tmp_path, first=3).ids == ["a/0.png", "a/1.png", "b/0.png"]


def test_storage_folders_beside_a_table_are_not_classes(tmp_path, read):
    paths = ["train_images/1.png", "train_images/2.png"]
    write_images(tmp_path, *paths, "test_images/1.png")
    write_table(tmp_path / "train.csv", file=paths, label=["cat", "dog"])
    assert read(tmp_path).labels == ["cat", "dog"]


def test_refusals_name_the_cause(tmp_path, refusal):
    assert "does not exist" in refusal(tmp_path / "absent")
    assert "no images and no table" in refusal(tmp_path)
    assert "only one class, 'cat'" in refusal(write_images(tmp_path, "cat/a.png"))
    write(tmp_path / "dog/a.png", "damaged")
    assert "only one class, 'cat' (1 skipped" in refusal(tmp_path)
    assert "without a table" in refusal(tmp_path, group_column="patient")


def test_a_huge_image_is_refused(tmp_path, refusal):
    write_images(tmp_path, "cat/a.png")
    write(tmp_path / "dog/huge.png", encoded(Image.new("1", (9000, 9000))))
    assert "'dog/huge.png' has more than the limit of 80,000,000 pixels" in refusal(tmp_path)

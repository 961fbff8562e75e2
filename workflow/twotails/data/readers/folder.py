"""A folder with a subfolder of images for each class, perhaps inside train, val and test."""

from collections.abc import Iterator
from pathlib import Path

from twotails.config.data import Data
from twotails.data.readers.listing import Listing, make_rows
from twotails.data.readers.names import SPLITS, is_hidden, words_of
from twotails.data.readers.wording import name_some
from twotails.modalities.pictures import is_image_name

Parts = tuple[str, ...]
"""A file's path below the image folder."""

STORAGE_WORDS = {*SPLITS, "images", "imgs", "masks"}


class ImageFolder:
    def __init__(self, root: Path, left_out: Path | None = None) -> None:
        self.root = root
        self.images: list[Parts] = []
        self.other_files: list[Parts] = []
        for parts in _walk(root, (), {left_out} if left_out else set()):
            (self.images if is_image_name(parts[-1]) else self.other_files).append(parts)
        self.split_of = _find_splits(self.images)

    def has_classes(self) -> bool:
        """Folders such as `train_images` and `test_images` are storage, not classes."""
        folders = set(filter(None, map(self._class_of, self.images)))
        is_storage = all(STORAGE_WORDS & set(words_of(name)) for name in folders)
        return len(folders) >= 2 and not is_storage

    def has_test_split(self) -> bool:
        return "test" in self.split_of.values()

    def list_data(self, settings: Data) -> Listing:
        listing = self._list([p for p in self.images if not self._is_test(p)], settings)
        if self.other_files:
            examples = name_some("/".join(parts) for parts in self.other_files)
            listing.warnings.append(f"Files that are not images were passed over: {examples}.")
        return listing

    def list_test(self, settings: Data) -> Listing:
        """The test split, or everything in a folder that has none."""
        return self._list(list(filter(self._is_test, self.images)) or self.images, settings)

    def _is_test(self, parts: Parts) -> bool:
        return self.split_of.get(parts[0]) == "test"

    def _class_of(self, parts: Parts) -> str | None:
        if self.split_of:
            parts = parts[1:] if parts[0] in self.split_of else ()
        return parts[0] if len(parts) > 1 else None

    def _list(self, images: list[Parts], settings: Data) -> Listing:
        paths = ["/".join(parts) for parts in images]
        ids = [_printable(path) for path in paths]
        labels = [label and _printable(label) for label in map(self._class_of, images)]
        reasons = [
            _why_unusable(path, label, settings) for path, label in zip(paths, labels, strict=True)
        ]
        splits = sorted(self.split_of.keys() & {parts[0] for parts in images})
        inside = f" inside {name_some(splits)}" if splits else ""
        return Listing(
            origin=str(self.root),
            kind="image",
            rows=make_rows(example_id=ids, label=labels, reason=reasons),
            load=lambda positions: (self.root / paths[position] for position in positions),
            layout=[f"Image folder, {len(images):,} images, with a folder per class{inside}"],
            is_sorted_by_class=True,
        )


def _walk(folder: Path, parts: Parts, closed: set[Path]) -> Iterator[Parts]:
    """Follows links, except into `closed` folders, such as those that it is already inside."""
    real = folder.resolve()
    if real in closed:
        return
    for name in sorted(entry.name for entry in folder.iterdir() if not is_hidden(entry.name)):
        if (folder / name).is_dir():
            yield from _walk(folder / name, (*parts, name), closed | {real})
        else:
            yield (*parts, name)


def _find_splits(images: list[Parts]) -> dict[str, str]:
    """The split of each split folder. Beside `bus` and `car`, a folder `train` is a class."""
    top = {parts[0] for parts in images if len(parts) > 1}
    split_of = {name: SPLITS[name.casefold()] for name in top if name.casefold() in SPLITS}
    if split_of.keys() == top:
        return split_of
    holds_classes = any(len(parts) > 2 and parts[0] in split_of for parts in images)
    return split_of if len(split_of) > 1 and holds_classes else {}


def _why_unusable(path: str, label: str | None, settings: Data) -> str | None:
    if label is None:
        return "no label: the image is not in a class folder"
    if label in settings.missing_labels:
        return f"the label {label!r} is listed in `missing_labels`"
    return None if _printable(path) == path else "the file's name is not valid UTF-8"


def _printable(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")

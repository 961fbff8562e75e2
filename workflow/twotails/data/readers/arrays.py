"""NumPy's files: each array is a column. One of embeddings may also lie beside a table."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image

from twotails.data.readers import names
from twotails.data.readers.limits import require_small_archive
from twotails.data.readers.sheet import Row, Sheet
from twotails.data.readers.wording import name_some, printable
from twotails.errors import UserError

ARRAYS = (".npy", ".npz")
MOST_BYTES = 2_000_000_000


class ArraySheet(Sheet):
    def __init__(self, files: list[Path], split: str | None) -> None:
        """Of arrays named like `x_train` and `x_test`, those of the `split` are taken."""
        super().__init__(files[0] if len(files) == 1 else files[0].parent)
        found = {name: array for file in files for name, array in _load(file) if array.ndim}
        wanted = {n: array for n, array in found.items() if names.split_in(n) == (split or "train")}
        taken = {_without_split(name): array for name, array in (wanted or found).items()}
        lengths = {name: len(array) for name, array in taken.items()}
        self.length = max(lengths.values(), default=0)
        self.arrays = {name: array for name, array in taken.items() if len(array) == self.length}
        if len(self.arrays) < 2:
            raise UserError(
                f"{self.origin} does not hold inputs and labels of one length, but "
                f"{name_some(f'{name}: {n:,}' for name, n in lengths.items())}. Point to an .npz "
                "file with both, or to a folder with the embeddings and a table or array of labels."
            )
        self.columns = list(self.arrays)
        self.declared_kinds = {n: "image" for n, array in self.arrays.items() if _is_pixels(array)}
        self.layout = [f"Arrays in {name_some(file.name for file in files)}, {self.length:,} rows"]
        self.has_test = split != "test" and "test" in map(names.split_in, found)

    def rows(self, columns: list[str]) -> Iterator[Row]:
        return zip(*(_cells(self.arrays[name]) for name in columns), strict=True)

    def count(self, most: int | None = None) -> int:
        return self.length


class SheetWithArrays(Sheet):
    """A table, and arrays that have a row for each of its rows."""

    def __init__(self, table: Sheet, arrays: dict[Path, np.ndarray]) -> None:
        super().__init__(table.origin)
        self.describe_like(table)
        self.table, self.linked_files = table, list(arrays)
        self.arrays = {printable(file.name): array for file, array in arrays.items()}
        self.columns, self.attached = [*table.columns, *self.arrays], set(self.arrays)

    def rows(self, columns: list[str]) -> Iterator[Row]:
        own = [name for name in columns if name not in self.arrays]
        for position, row in enumerate(self.table.rows(own or self.table.columns[:1])):
            cells = iter(row)
            yield tuple(
                self.arrays[n][position] if n in self.arrays else next(cells) for n in columns
            )

    def count(self, most: int | None = None) -> int:
        return self.table.count(most)

    def folder_of(self, position: int) -> Path:
        return self.table.folder_of(position)

    def to_arrow(self) -> pa.Table:
        table = self.table.to_arrow()
        for name, array in self.arrays.items():  # So that they stay in step when rows are dropped.
            table = table.append_column(name, pa.array(list(array)))
        return table


def with_arrays_beside(table: Sheet) -> Sheet:
    """Joins the matrices in the table's folder that have its length and no other split's name."""
    beside = [f for f in sorted(table.folder_of(0).glob("*.npy")) if not names.is_hidden(f.name)]
    arrays = {}
    for file in beside:
        if names.split_in(file.stem) in (None, table.split or "train"):
            with suppress(UserError, OSError):  # It may have nothing to do with the table.
                [(_, array)] = _load(file)
                if array.ndim == 2 and array.dtype.kind == "f":
                    arrays[file] = array
    if not arrays:
        return table
    count = table.count(max(map(len, arrays.values())) + 1)
    if fitting := {file: array for file, array in arrays.items() if len(array) == count}:
        return SheetWithArrays(table, fitting)
    table.warnings.append(
        f"{name_some(file.name for file in arrays)} lies beside {table.origin.name}, but has "
        "another number of rows and is not used."
    )
    return table


def _load(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    try:
        if path.suffix.lower() == ".npy":
            yield printable(path.stem), np.asarray(np.load(path, mmap_mode="r"))
            return
        require_small_archive(path, MOST_BYTES)
        with np.load(path) as archive:
            yield from ((name, np.asarray(array)) for name, array in archive.items())
    except (ValueError, EOFError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"{path} is damaged, or holds Python objects, which could run code when loaded. "
            "Save it again, with labels as numbers or as `labels.astype(str)`."
        ) from error


def _without_split(name: str) -> str:
    return "_".join(word for word in names.words_of(name) if word not in names.SPLITS) or name


def _is_pixels(array: np.ndarray) -> bool:
    return array.dtype == np.uint8 and array.ndim > 2 and array.shape[3:] in ((), (1,), (3,), (4,))


def _cells(array: np.ndarray) -> Iterable[Any]:
    if _is_pixels(array):
        return (encode_pixels(each[..., 0] if each.shape[2:] == (1,) else each) for each in array)
    if array.size == len(array):
        return (each.item() for each in array.reshape(-1))
    return map(np.squeeze, array)


def encode_pixels(pixels: np.ndarray) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG")
    return encoded.getvalue()

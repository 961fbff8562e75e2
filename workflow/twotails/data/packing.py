"""One array of all inputs that training can memory-map, and the table that indexes it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from twotails.errors import UserError
from twotails.progress import Progress
from twotails.store.files import atomic, hash_file
from twotails.store.tables.data import PACKED

Kind = Literal["pixels", "features", "tokens"]
GATHERED_AT_ONCE = 2048


def pack(
    path: Path,
    batches: Iterable[np.ndarray],
    *,
    kind: Kind,
    ids: pd.Series,
    test_ids: pd.Series,
    warnings: Iterable[str] = (),
) -> None:
    """Write `path` and the `.npy` beside it. `batches` hold the data, then the test set."""
    total = len(ids) + len(test_ids)
    progress = Progress("packed", total)
    with atomic(path.with_suffix(".npy")) as draft:
        with draft.open("wb") as file:
            for batch in batches:
                if progress.done == 0:
                    header = np.lib.format.header_data_from_array_1_0(batch)
                    header |= {"shape": (total, *batch.shape[1:]), "fortran_order": False}
                    np.lib.format.write_array_header_1_0(file, header)
                file.write(batch.tobytes())
                progress.advance(len(batch))
        notes = {"kind": kind, "sha256": hash_file(draft), "warnings": list(warnings)}
        if kind == "pixels":
            notes |= _channel_statistics(np.load(draft, mmap_mode="r")[: len(ids)])
    index = {
        "example_id": pd.concat([ids, test_ids]),
        "is_test": np.arange(total) >= len(ids),
        "position": np.arange(total),
    }
    PACKED.write(path, index, notes)


def _channel_statistics(pixels: np.ndarray) -> dict:
    """From evenly spaced images: a few million values settle a mean and a spread."""
    sample = pixels[:: max(1, pixels.size // 20_000_000)].reshape(-1, pixels.shape[-1])
    spread = np.maximum(sample.std(axis=0), 1.0)
    return {"mean": sample.mean(axis=0).tolist(), "std": spread.tolist()}


@dataclass(frozen=True)
class Packed:
    array: Any
    index: pd.DataFrame
    kind: Kind
    notes: dict

    @classmethod
    def open(cls, path: Path) -> Self:
        index, notes = PACKED.read(path), PACKED.notes(path)
        array_file = path.with_suffix(".npy")
        try:
            # Copy-on-write, because torch will not wrap a read-only array.
            array = np.load(array_file, mmap_mode="c")
        except (OSError, ValueError, EOFError) as error:
            raise UserError(
                f"cannot read {array_file} ({error}). Rerun the stage `pack`."
            ) from None
        return cls(array, index, notes["kind"], notes)

    def positions(self, example_ids: pd.Series) -> np.ndarray:
        data = self.index[~self.index["is_test"]].set_index("example_id")["position"]
        return data.loc[example_ids].to_numpy(np.int64, copy=True)

    def gather(self, positions: np.ndarray, convert: Callable[..., np.ndarray]) -> np.ndarray:
        """Convert the inputs a piece at a time, so that only the result is held in memory."""
        result = np.empty((len(positions), *convert(self.array[:1]).shape[1:]), dtype=np.float32)
        for start in range(0, len(positions), GATHERED_AT_ONCE):
            span = slice(start, start + GATHERED_AT_ONCE)
            # A mapping of its own, whose pages leave with it.
            result[span] = convert(np.load(self.array.filename, mmap_mode="r")[positions[span]])
        return result

    @property
    def test(self) -> pd.DataFrame:
        return self.index[self.index["is_test"]]

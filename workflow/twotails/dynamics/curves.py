"""One run's dynamics table as arrays of shape (epochs, rows)."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from twotails.store.tables.runs import DYNAMICS


@dataclass(frozen=True)
class Curves:
    """Columns are in order of `row_id`."""

    confidence: np.ndarray
    margin: np.ndarray

    @classmethod
    def read(cls, path: Path) -> Self:
        table = DYNAMICS.read_arrow(path)
        epochs, row_ids = table["epoch"].to_numpy() - 1, table["row_id"].to_numpy()
        arrays = []
        for name in ("confidence", "margin"):
            values = table[name].to_numpy()
            arrays.append(np.empty((epochs.max() + 1, row_ids.max() + 1), values.dtype))
            arrays[-1][epochs, row_ids] = values
        return cls(*arrays)

    @property
    def correct(self) -> np.ndarray:
        return self.margin > 0

    def of(self, row_ids: np.ndarray) -> Self:
        return replace(self, confidence=self.confidence[:, row_ids], margin=self.margin[:, row_ids])


def by_seed_and_half(dynamics: list[Path]) -> dict[tuple[int, int], Path]:
    """`half` is the half that split A trained on, in both phases."""
    notes = {path: DYNAMICS.notes(path) for path in dynamics}
    return {(note["seed"], note["half"]): path for path, note in notes.items()}

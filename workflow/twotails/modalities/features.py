"""Ready-made embeddings."""

import hashlib
import re
from typing import Any

import numpy as np

from twotails.modalities.base import Modality, Row, UnusableError

NUMBER = r"[-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?"
PRINTED_VECTOR = re.compile(rf"\s*\[\s*{NUMBER}[\s,][^\[\]]*\]\s*")


class Features(Modality):
    name, plural, form, shown_as = "features", "embeddings", "features", "nothing"
    rows_at_once = 2048

    def recognises(self, cell: Any) -> bool:
        if isinstance(cell, list):
            return len(cell) > 1 and isinstance(cell[0], int | float)
        return isinstance(cell, str) and bool(PRINTED_VECTOR.fullmatch(cell))

    def check(self, content: Any, vector_length: int) -> Row:
        vector = parse_vector(content)
        if len(vector) != vector_length:
            raise UnusableError(
                f"the embedding has length {len(vector)} instead of {vector_length}"
            )
        if not np.isfinite(vector).all():
            raise UnusableError("the embedding holds a value that is not finite")
        return {"content_hash": hashlib.sha256(vector.tobytes()).hexdigest(), "features": vector}


def parse_vector(cell: Any) -> np.ndarray:
    """From a list, or from text as JSON, Python or NumPy print one."""
    if isinstance(cell, str):
        cell = cell.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    if cell is None:
        raise UnusableError("empty embedding")
    try:
        with np.errstate(over="ignore"):
            vector = np.asarray(cell, dtype=np.float32)
    except (ValueError, TypeError, OverflowError) as error:
        raise UnusableError("the embedding is not a list of numbers") from error
    if vector.ndim != 1:
        raise UnusableError("the embedding is not a flat list of numbers")
    if not vector.size:
        raise UnusableError("empty embedding")
    return vector

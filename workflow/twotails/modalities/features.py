"""Ready-made embeddings."""

import hashlib
import re
from typing import Any

import numpy as np

from twotails.modalities.base import Modality, Row, UnusableError

NUMBER = r"[-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?"
# What Python, NumPy, PyTorch, TensorFlow and databases print around the numbers.
WRAPPING = re.compile(r"np\.\w+\(|[\[\](){},;]")
BRACKETS = re.compile(r"\s*[\w.]*\(?\s*(\[++[^\[\]]*\]+)(?:[^\[\]]*\))?\s*")
PRINTED_VECTOR = re.compile(rf"(?:\s*(?:{NUMBER}|\.\.\.|nan|-?inf)(?!\S))++\s*")
FEWEST_BARE_NUMBERS = 4  # Fewer may be a date, a price or a version.


class Features(Modality):
    name, plural, form, shown_as = "features", "embeddings", "features", "nothing"
    rows_at_once = 2048

    def recognises(self, cell: Any) -> bool:
        if isinstance(cell, list):
            cell = cell[0] if len(cell) == 1 and isinstance(cell[0], list) else cell
            return len(cell) > 1 and isinstance(cell[0], int | float)
        if not isinstance(cell, str) or not PRINTED_VECTOR.fullmatch(numbers := _unwrap(cell)):
            return isinstance(cell, np.ndarray) and cell.size > 1 and cell.dtype.kind in "fiub"
        return len(numbers.split()) >= (2 if "[" in cell else FEWEST_BARE_NUMBERS)

    def check(self, content: Any, vector_length: int) -> Row:
        vector = parse_vector(content)
        if len(vector) != vector_length:
            raise UnusableError(
                f"the embedding has length {len(vector)} instead of {vector_length}"
            )
        if not np.isfinite(vector).all():
            raise UnusableError("the embedding holds a value that is not finite")
        return {"content_hash": hashlib.sha256(vector.tobytes()).hexdigest(), "features": vector}


def _unwrap(printed: str) -> str:
    if printed[:1] == "[" and printed[-1:] == "]" and "(" not in printed:  # The usual, quickly.
        return printed.strip("[]").replace(",", " ")
    inner = BRACKETS.fullmatch(printed)
    return WRAPPING.sub(" ", inner[1] if inner else printed)


def parse_vector(cell: Any) -> np.ndarray:
    """From a list, or from text as JSON, Python or NumPy print one."""
    if isinstance(cell, str):
        if "..." in cell:
            raise UnusableError("the embedding was printed with ... for most of its numbers")
        cell = _unwrap(cell).split()
    if cell is None:
        raise UnusableError("empty embedding")
    try:
        with np.errstate(over="ignore"):
            vector = np.asarray(cell, dtype=np.float32)
            vector = vector[0] if vector.ndim == 2 and len(vector) == 1 else vector
    except (ValueError, TypeError, OverflowError) as error:
        raise UnusableError("the embedding is not a list of numbers") from error
    if vector.ndim != 1:
        raise UnusableError("the embedding is not a flat list of numbers")
    if not vector.size:
        raise UnusableError("empty embedding")
    return vector

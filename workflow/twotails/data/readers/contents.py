"""Check one input, and put it in the form that the inputs table stores."""

import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from twotails.data.dataset import Kind
from twotails.modalities.pictures import ImageError, ImageTooLargeError, decode_image
from twotails.store.files import hash_file

MAX_CELL_CHARACTERS = 1_000_000
URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)


class UnusableError(Exception):
    """The example is skipped, with this message as the reason."""


class TooLargeError(Exception):
    """The example is past a size limit, which this message states."""


def check_content(content: Any, kind: Kind, vector_length: int) -> dict[str, Any]:
    if isinstance(content, str) and len(content) > MAX_CELL_CHARACTERS:
        raise TooLargeError(f"more than the limit of {MAX_CELL_CHARACTERS:,} characters")
    if kind == "image":
        return _check_image(content)
    return _check_text(content) if kind == "text" else _check_vector(content, vector_length)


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


def _check_image(source: Any) -> dict[str, Any]:
    if isinstance(source, str) and URL.match(source):
        raise UnusableError("the image is a URL; download it and give its path")
    if not isinstance(source, bytes | Path):
        raise UnusableError("missing image: the cell holds no image or path")
    try:
        decode_image(source)
    except ImageTooLargeError as error:
        raise TooLargeError(error.reason) from error
    except ImageError as error:
        where = f": {source}" if isinstance(source, Path) else ""
        raise UnusableError(error.reason + where) from error
    if isinstance(source, Path):
        return {"content_hash": hash_file(source), "path": str(source)}
    return {"content_hash": hashlib.sha256(source).hexdigest(), "image": source}


def _check_text(cell: Any) -> dict[str, Any]:
    if isinstance(cell, list | dict | bytes | np.ndarray):
        raise UnusableError("the cell does not hold text")
    text = "" if cell is None or cell != cell else str(cell)
    if not text.strip():
        raise UnusableError("empty text")
    try:
        return {"content_hash": hashlib.sha256(text.encode()).hexdigest(), "text": text}
    except UnicodeEncodeError as error:  # JSON can spell half an emoji.
        raise UnusableError("the text is not valid Unicode") from error


def _check_vector(cell: Any, length: int) -> dict[str, Any]:
    vector = parse_vector(cell)
    if len(vector) != length:
        raise UnusableError(f"the embedding has length {len(vector)} instead of {length}")
    if not np.isfinite(vector).all():
        raise UnusableError("the embedding holds a value that is not finite")
    return {"content_hash": hashlib.sha256(vector.tobytes()).hexdigest(), "features": vector}

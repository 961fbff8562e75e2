"""Refuse cells that hold several labels, as a list or as joined text."""

import re
from collections import Counter
from typing import Any

import numpy as np

from twotails.data.readers.sheet import MAX_CELL_CHARACTERS
from twotails.data.readers.wording import shorten_quote
from twotails.errors import UserError


def single_label(cell: Any, where: str) -> Any:
    """The cell, or the only item of the list in it."""
    if isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS:
        raise UserError(
            f"{where} has a cell of more than the limit of {MAX_CELL_CHARACTERS:,} characters. "
            "Shorten it or remove its row."
        )
    if not isinstance(cell, list | dict | np.ndarray):
        return cell
    if isinstance(cell, dict) or len(cell) > 1:
        raise _multi_label_error(cell, where)
    return single_label(cell[0], where) if len(cell) else None


def refuse_joined_labels(labels: set[str], where: str) -> None:
    """A comma alone proves nothing ("tench, Tinca tinca"), unless it joins other labels."""
    alone = {label.strip() for label in labels}
    shared = Counter(part for label in labels for part in _parts(label, "[;|]"))
    for label in sorted(labels):
        joins_labels = len(_parts(label, "[,;|]") & alone - {label.strip()}) > 1
        joins_tags = sum(shared[part] > 1 for part in _parts(label, "[;|]")) > 1
        if joins_labels or joins_tags or _is_printed_list(label):
            raise _multi_label_error(label, where)


def _parts(label: str, separators: str) -> set[str]:
    return {part.strip() for part in re.split(separators, label)}


def _is_printed_list(label: str) -> bool:
    text = label.strip()
    return text[:1] + text[-1:] in ("[]", "{}") and bool(re.search(r""",|['"\d] ['"\d]""", text))


def _multi_label_error(cell: Any, where: str) -> UserError:
    return UserError(
        f"{where} holds several labels in one cell, such as {shorten_quote(str(cell))}, and "
        "multi-label data is not supported. Give each row one label."
    )

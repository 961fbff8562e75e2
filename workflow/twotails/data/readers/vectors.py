"""Tell embeddings from the other numbers that a table may hold."""

from collections import defaultdict
from contextlib import suppress

import numpy as np

from twotails.data.readers import names
from twotails.data.readers.profile import Profile
from twotails.modalities.base import UnusableError
from twotails.modalities.features import Features, parse_vector

FEWEST_DIMENSIONS, SURELY_DIMENSIONS = 8, 200


def find_dimensions(columns: list[Profile]) -> list[str]:
    """Numbered columns that make one vector, such as `emb_0`, `emb_1`, ..."""
    groups = defaultdict(list)
    numeric = [column for column in columns if column.is_numeric and not column.is_identifier]
    for column in numeric:
        if any(map(str.isdigit, column.name)):
            groups[names.stem(column.name)].append(column)
    stem = max(groups, key=lambda stem: len(groups[stem]), default="")
    group = sorted(groups[stem], key=lambda column: (len(column.name), column.name))
    is_named = len(group) > 1 and names.mentions(stem, names.EMBEDDING_WORDS)
    is_vector = is_named or len(group) >= SURELY_DIMENSIONS
    is_vector = is_vector or (len(group) == len(numeric) and _are_alike(group))
    return [column.name for column in group] if is_vector and not sum_to_one(group) else []


def _are_alike(group: list[Profile]) -> bool:
    """Measurements have gaps, whole numbers, or units of their own."""
    if len(group) < FEWEST_DIMENSIONS or (rows := _as_rows(group)) is None:
        return False
    spreads = rows.std(axis=0)
    return bool((rows != rows.round()).any(axis=0).all() and spreads.max() < 10 * spreads.min())


def holds_probabilities(column: Profile) -> bool:
    if not column.cells or not Features().recognises(column.cells[0]):
        return False
    with suppress(UnusableError):
        return all(_is_shares(parse_vector(c)) for c in column.cells)
    return False


def sum_to_one(columns: list[Profile]) -> bool:
    rows = _as_rows(columns)
    return rows is not None and all(map(_is_shares, rows))


def _as_rows(columns: list[Profile]) -> np.ndarray | None:
    lengths = {len(column.numbers) for column in columns}
    is_full = len(lengths) == 1 and 0 not in lengths
    rows = np.column_stack([column.numbers for column in columns]) if is_full else None
    return rows if rows is None else np.nan_to_num(rows, posinf=0, neginf=0)


def _is_shares(vector: np.ndarray) -> bool:
    with np.errstate(invalid="ignore", over="ignore"):
        return bool(vector.min() >= 0 and abs(vector.sum() - 1) < 0.02)

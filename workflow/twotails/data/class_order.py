"""Labels as a Python caller holds them, and the class that each column of a model stands for."""

from collections import Counter
from collections.abc import Hashable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from twotails.data.readers.wording import name_some
from twotails.errors import UserError


def plain_values(values: Any, name: str) -> list[Hashable]:
    """A list, array, Series or tensor as a list of Python values."""
    if isinstance(values, str | bytes | dict | set) or not np.iterable(values):
        raise UserError(f"`{name}` must be a list, array or tensor, not a {type(values).__name__}.")
    cells = values.tolist() if hasattr(values, "tolist") else values
    plain = [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
    if not all(isinstance(cell, Hashable) for cell in plain):
        raise UserError(
            f"`{name}` must be flat, with one class in each place. For one-hot labels, pass "
            "their argmax."
        )
    return plain


def order_classes(labels: Any, classes: Any = None) -> tuple[np.ndarray, list[Hashable]]:
    """Each label's column, and the columns' classes: those given, or the labels' own, sorted."""
    values = plain_values(labels, "labels")
    if not values:
        raise UserError("`labels` is empty. Give one label for each example.")
    if len(missing := np.flatnonzero(pd.Series(values, dtype=object).isna())):
        raise UserError(
            f"{len(missing):,} label(s) are missing, the first at position {missing[0]}. "
            "Leave those examples out."
        )
    present: set[Any] = set(values)
    if classes is None:
        try:
            order = sorted(present)
        except TypeError:
            raise UserError(
                "these labels cannot be sorted, so the order of the model's columns is unknown. "
                "Pass `classes=[...]`, with the class of each column."
            ) from None
    else:
        order = plain_values(classes, "classes")
    if repeated := [name for name, count in Counter(order).items() if count > 1]:
        raise UserError(f"`classes` names {name_some(repeated)} twice. Name each column once.")
    column_of = {name: column for column, name in enumerate(order)}
    if unknown := present - column_of.keys():
        raise UserError(
            f"the labels hold {_show(unknown)}, but `classes` holds {_show(order)}. Give the class "
            "of each column, as the labels spell it."
        )
    return np.array([column_of[value] for value in values], dtype=np.int64), order


def are_column_numbers(classes: list[Hashable], columns: int) -> bool:
    """Whether the labels may be the columns' own numbers, with some classes left unused."""
    return all(isinstance(name, Integral) and 0 <= int(name) < columns for name in classes)


def wrong_width(what: str, columns: int, classes: list[Hashable]) -> UserError:
    return UserError(
        f"the {what} have {columns:,} column(s), but there are {len(classes):,} classes "
        f"({name_some(classes)}). Pass `classes=[...]`, with the class of each column."
    )


def _show(values: Any) -> str:
    """With their types' spelling, since 1 and '1' are different classes."""
    shown = sorted(map(repr, values))
    return ", ".join(shown[:6]) + (f" and {len(shown) - 6:,} more" if len(shown) > 6 else "")

"""Learning and forgetting time, for arrays that the user made."""

from typing import Any

import numpy as np

from twotails.dynamics import times
from twotails.errors import UserError


def learning_time(correct: Any, *, labels: Any = None) -> np.ndarray:
    """The earliest epoch from which each example is always predicted as its label.

        learning time = min { t : correct[s] for every s >= t },  with epochs counted from 1

    `correct` holds booleans of shape (epochs, examples). With `labels`, of shape (examples,), it
    holds predicted labels instead, or logits of shape (epochs, examples, classes).

    Returns floats of shape (examples,). Higher is harder, and infinity is never learnt.
    Maini, Garg, Lipton and Kolter, "Characterizing Datapoints via Second-Split Forgetting", 2022.
    """
    return times.learning_time(_correct(correct, labels, "correct"))


def forgetting_time(correct_in_a: Any, correct_in_b: Any, *, labels: Any = None) -> np.ndarray:
    """The earliest epoch of the second split from which an example is never predicted as its label.

        forgetting time = min { t : not correct_in_b[s] for every s >= t },  counted from 1

    Both arrays are of the first split's examples, as in `learning_time`: `correct_in_a` while the
    model trains on them, and `correct_in_b` while it goes on to train on other examples alone.

    Returns floats of shape (examples,). Lower points to a wrong label. Infinity is never
    forgotten, and NaN is never learnt: wrong in the first split's last epoch.
    Maini, Garg, Lipton and Kolter, "Characterizing Datapoints via Second-Split Forgetting", 2022.
    """
    first = _correct(correct_in_a, labels, "correct_in_a")
    second = _correct(correct_in_b, labels, "correct_in_b")
    if first.shape[1] != second.shape[1]:
        raise UserError(
            f"`correct_in_a` has {first.shape[1]:,} examples and `correct_in_b` has "
            f"{second.shape[1]:,}. Both must be of the first split's examples, in one order."
        )
    return times.forgetting_time(first, second)


def _correct(curves: Any, labels: Any, name: str) -> np.ndarray:
    array = _to_array(curves, name)
    if labels is not None and array.size:
        given = _to_array(labels, "labels")
        if array.ndim == 3:
            if not np.isin(given, np.arange(array.shape[2])).all() or np.isnan(array).any():
                raise UserError("logits must hold no NaN, and `labels` their columns' numbers.")
            array = array.argmax(axis=2)
        if array.shape[1:] != given.shape:
            raise UserError(
                f"`{name}` has shape {array.shape} and `labels` {given.shape}. They must be "
                "(epochs, examples) and (examples,)."
            )
        array = array == given
    if array.ndim != 2 or not len(array) or not np.isin(array, (0, 1)).all():
        raise UserError(
            f"`{name}` must hold booleans of shape (epochs, examples), with at least one epoch; it "
            f"is {array.dtype} of shape {array.shape}. For predictions or logits, pass `labels=`."
        )
    return array.astype(bool)


def _to_array(values: Any, name: str) -> np.ndarray:
    """Also from tensors, or a list of them, on any device."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        return (values.double() if values.is_floating_point() else values).numpy()
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        values = [_to_array(each, name) for each in values]
    try:
        return np.asarray(values)
    except ValueError:
        raise UserError(f"the epochs of `{name}` differ in length. Give every example.") from None

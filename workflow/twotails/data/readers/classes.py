"""Checks on the set of classes, whatever they were read from."""

import re
import unicodedata
from collections import defaultdict

import pandas as pd

from twotails.data.readers.wording import name_some
from twotails.errors import UserError


def require_two_classes(origin: str, examples: pd.DataFrame, skipped: pd.DataFrame) -> None:
    classes = examples["label"].unique()
    if len(classes) >= 2:
        return
    losses = ""
    if len(skipped):
        example_id, reason = skipped.iloc[0]
        losses = f" ({len(skipped):,} skipped, the first being {example_id!r}: {reason})"
    if not len(classes):
        raise UserError(
            f"{origin} holds no usable examples{losses}. Point to a table with labels, or to "
            "the folder that holds one subfolder for each class."
        )
    raise UserError(
        f"{origin} gives only one class, {name_some(classes)}{losses}, and at least two are "
        "needed. Check the label column or the class folders, and any `first` or `limit`."
    )


def describe_odd_classes(labels: pd.Series) -> list[str]:
    counts = labels.value_counts().sort_index()
    spellings = defaultdict(list)
    for label in counts.index:
        spellings[re.sub(r"\s", "", unicodedata.normalize("NFKC", label)).casefold()].append(label)
    warnings = [
        f"The labels {name_some(alike)} differ only in case or spacing, and count as different "
        "classes. Spell them alike if they are one."
        for alike in spellings.values()
        if len(alike) > 1
    ]
    if len(lone := counts.index[counts == 1]):
        warnings.append(f"Classes with only one example, too few to judge: {name_some(lone)}.")
    return warnings

"""Join classes: every row of one gets the label of another."""

from collections.abc import Collection, Iterable

import pandas as pd

from twotails.data.readers.labels import spell
from twotails.data.readers.source import SourceTable
from twotails.errors import UserError, suggest


def read_merges(wanted: Iterable[str], classes: Collection[str]) -> dict[str, str]:
    """From texts such as "OLD=NEW" to the class in which each old one ends up."""
    steps: dict[str, str] = {}
    for old, new in (_split(text, classes) for text in wanted):
        if steps.setdefault(old, new) != new:
            raise UserError(f"`merge` puts {old!r} into both {steps[old]!r} and {new!r}. Keep one.")
    return {old: _end_of_chain(old, steps) for old in steps}


def with_unaudited(verdicts: pd.DataFrame, source: SourceTable, old: Iterable[str]) -> pd.DataFrame:
    """Adds the rows of the `old` classes that have no verdict, which would keep those alive."""
    cells = pd.Series(source.table[source.label_column].to_pylist(), source.example_ids, object)
    cells = cells.map(spell).dropna()
    class_of = dict(zip(cells.reindex(verdicts["example_id"]), verdicts["label"], strict=True))
    labels = cells[~cells.index.isin(verdicts["example_id"])].map(class_of)
    more = labels[labels.isin(list(old))].rename_axis("example_id").reset_index(name="label")
    return pd.concat([verdicts, more], ignore_index=True) if len(more) else verdicts


def _split(text: str, classes: Collection[str]) -> tuple[str, str]:
    """A class's name may hold a "=" too."""
    pairs = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "="]
    known = [pair for pair in pairs if all(name in classes for name in pair)]
    if len(known) == 1:
        return known[0]
    if known or not pairs:
        raise UserError(f"cannot tell two classes in {text!r}. Give `merge` as OLD=NEW.")
    unknown = next(name for name in pairs[0] if name not in classes)
    raise UserError(
        f"`merge` names {unknown!r}, which is no class. {suggest(unknown, sorted(classes))}"
    )


def _end_of_chain(start: str, steps: dict[str, str]) -> str:
    name = start
    for _ in steps:
        if (name := steps[name]) not in steps:
            return name
    raise UserError(f"`merge` leads from {start!r} in a circle. One of its classes must remain.")

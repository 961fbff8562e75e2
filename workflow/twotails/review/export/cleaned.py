"""The user's table with the changes made and explained."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from twotails.data.readers.exported import REVIEW_MARKS, added_by_export
from twotails.data.readers.labels import spell
from twotails.data.readers.source import SourceTable
from twotails.review.export.changes import DROPPED, RELABELLED

HUGGING_FACE = b"huggingface"
NOT_AUDITED = "not audited"
LABEL_COLUMNS = ("label", "original_label")


def clean_table(
    source: SourceTable, changes: pd.DataFrame, marks: pd.DataFrame, skipped: set[str]
) -> pa.Table:
    rows = changes.reindex(source.example_ids)
    unjudged = ["skipped" if each in skipped else NOT_AUDITED for each in source.example_ids]
    verdicts = rows["verdict"].fillna(pd.Series(unjudged, rows.index))
    original = source.table[source.label_column]
    new_classes = rows["new_label"].mask(rows["new_label"].isin(rows["label"]))
    copied = _rows_to_copy_labels_from(rows, new_classes)
    first = {
        "example_id": pa.array(source.example_ids, pa.string()),
        "label": original.take(copied),
    }
    last = {
        "original_label": original,
        "change": pa.array(rows["change"].fillna(""), pa.string()),
        "change_reason": pa.array(rows["change_reason"].fillna(""), pa.string()),
        "verdict": pa.array(verdicts, pa.string()),
        "p_mislabeled": pa.array(rows["p_mislabeled"].round(4), pa.float64(), from_pandas=True),
    }
    if "sample_weight" in rows:
        last["sample_weight"] = pa.array(rows["sample_weight"].fillna(1).round(4), pa.float64())
    carried = set(REVIEW_MARKS) & added_by_export(source.table.column_names)
    if len(marks):
        last |= _marks(marks, source.example_ids)
    names = _names_of_other_columns(source, {*first, *last}, carried if len(marks) else set())
    others = {new: source.table[old] for old, new in names.items()}
    others |= {names[old]: source.table[old].take(copied) for old in source.one_hot}
    keeps_type = new_classes.isna().all()
    table = pa.table(first | others | last, metadata=_carry_features(source, names, keeps_type))
    if not keeps_type:
        table = _with_new_classes(with_class_names(table, source.class_names or []), new_classes)
    return table.filter(pa.array(rows["change"] != DROPPED))


def with_class_names(table: pa.Table, class_names: list[str]) -> pa.Table:
    """For CSV, which has no metadata to say what the class numbers stand for."""
    name_of = {str(number): name for number, name in enumerate(class_names)}
    for column in LABEL_COLUMNS:
        cells = [spell(cell) for cell in table[column].to_pylist()]
        named = pa.array([cell and name_of.get(cell, cell) for cell in cells], pa.string())
        table = table.set_column(table.column_names.index(column), column, named)
    return table


def _marks(marks: pd.DataFrame, example_ids: list[str]) -> dict[str, pa.Array]:
    rows = marks.reindex(example_ids)
    columns = (
        pa.array(np.where(rows.index.isin(marks.index), "yes", "")),
        pa.array(rows["label_before_review"], pa.string(), from_pandas=True),
        pa.array(rows["p_before_review"].round(6), pa.float64(), from_pandas=True),
    )
    return dict(zip(REVIEW_MARKS, columns, strict=True))


def _with_new_classes(table: pa.Table, new_classes: pd.Series) -> pa.Table:
    labels = pc.coalesce(pa.array(new_classes, pa.string(), from_pandas=True), table["label"])
    return table.set_column(table.column_names.index("label"), "label", labels)


def _rows_to_copy_labels_from(rows: pd.DataFrame, new_classes: pd.Series) -> np.ndarray:
    """A new label is a copy of a cell of that class, so it keeps the user's type and spelling."""
    positions = np.arange(len(rows))
    first_of_class = pd.Series(positions, rows.index).groupby(rows["label"]).first()
    is_relabelled = ((rows["change"] == RELABELLED) & new_classes.isna()).to_numpy()
    positions[is_relabelled] = first_of_class.loc[rows.loc[is_relabelled, "new_label"]]
    return positions


def _names_of_other_columns(
    source: SourceTable, taken: set[str], replaced: set[str]
) -> dict[str, str]:
    names, own = {}, dict.fromkeys(source.table.column_names)
    for old in own:
        repeats_ids = old == "example_id" and source.table[old].to_pylist() == source.example_ids
        if old == source.label_column or old in replaced or repeats_ids:
            continue
        new = old
        while new in taken or (new != old and new in own):
            new = f"source_{new}"
        names[old] = new
        taken.add(new)
    return names


def _carry_features(
    source: SourceTable, names: dict[str, str], of_labels: bool
) -> dict[bytes, str] | None:
    """Hugging Face's description of the columns, which holds the class names."""
    try:
        features = json.loads(source.table.schema.metadata[HUGGING_FACE])["info"]["features"]
        carried = {new: features[old] for old, new in names.items() if old in features}
        carried |= dict.fromkeys(LABEL_COLUMNS, features[source.label_column]) if of_labels else {}
    except (TypeError, KeyError, ValueError):
        return None
    return {HUGGING_FACE: json.dumps({"info": {"features": carried}})}

"""What was found in the data, before anything is trained."""

import pandas as pd

from twotails.store.tables.table import Notes

MOST_LISTED = 8


def describe_data(labels: pd.Series, skipped: pd.DataFrame, reading: Notes) -> list[str]:
    """`reading` holds the `layout` and the `warnings` of the reader."""
    sizes = labels.value_counts()
    classes = ", ".join(f"{label!r} {size:,}" for label, size in sizes.head(MOST_LISTED).items())
    more = ", ..." if len(sizes) > MOST_LISTED else ""
    lines = [
        *reading["layout"],
        f"{len(labels):,} examples in {len(sizes):,} classes: {classes}{more}",
    ]
    if len(skipped):
        lines.append(f"{len(skipped):,} left out:")
        lines += [
            f"  {row.example_id}: {row.reason}" for row in skipped.head(MOST_LISTED).itertuples()
        ]
        lines += ["  ..."] * (len(skipped) > MOST_LISTED)
    return lines + [f"Warning: {warning}" for warning in reading["warnings"]]

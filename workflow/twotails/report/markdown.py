"""Tables as Markdown."""

import pandas as pd


def to_markdown(table: pd.DataFrame) -> str:
    if table.empty:
        return "Nothing to measure: this table needs the truth, a test set or augmented runs.\n"
    # As objects, or a row that holds a float would turn its integers into floats too.
    filled = table.dropna(axis="columns", how="all").astype(object)
    return filled.to_markdown(index=False, floatfmt=".3f") + "\n"

"""Tables as Markdown and LaTeX, in which a user's labels stay text."""

import re
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from twotails.store.files import write_text

NO_ROWS = "This table has no rows for this run.\n"
MARKDOWN_SYNTAX = re.compile(r"[\\`*<>\[\]|&$~]|(?<![^\W_])_|_(?![^\W_])")


def write_as_text(table: pd.DataFrame, beside: Path) -> None:
    write_text(beside.with_suffix(".md"), to_markdown(table))
    write_text(beside.with_suffix(".tex"), to_latex(table))


def to_markdown(table: pd.DataFrame) -> str:
    escaped = table.replace(MARKDOWN_SYNTAX, r"\\\g<0>", regex=True)
    return NO_ROWS if table.empty else _render(escaped, "pipe")


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""
    # After the line break that ends a row, a leading [ or * would be read as its argument.
    guarded = re.sub(r"^( *)([\[*])", r"\1{}\2", _render(table, "latex_booktabs"), flags=re.M)
    return NO_ROWS if table.empty else guarded


def _render(table: pd.DataFrame, style: str) -> str:
    filled = table.dropna(axis="columns", how="all").replace(r"\s+", " ", regex=True)
    # A label such as 1.50 must not be formatted as a number.
    text = [index for index, kind in enumerate(filled.dtypes) if kind.kind not in "if"]
    rows = filled.astype(object).where(filled.notna(), None).to_dict("list")
    return tabulate(rows, "keys", style, floatfmt=".3f", disable_numparse=text or False) + "\n"

"""Tables as Markdown and LaTeX, in which a user's labels stay text."""

import re
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from twotails.store.files import write_text

NO_ROWS = "This table has no rows for this run.\n"
LONGEST_LINE = 30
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
    return NO_ROWS if table.empty else _wrap_long_columns(guarded, table)


def _wrap_long_columns(latex: str, table: pd.DataFrame) -> str:
    """LaTeX breaks no line in an `l` column, so a sentence would push the rest off the page."""
    columns = [column.dropna() for _, column in table.items() if column.notna().any()]
    opening, rest = latex.split("\n", 1)
    kinds = [
        "p{11em}" if kind == "l" and column.astype(str).str.len().max() > LONGEST_LINE else kind
        for kind, column in zip(opening.removesuffix("}").split("{")[-1], columns, strict=True)
    ]
    return f"\\begin{{tabular}}{{{''.join(kinds)}}}\n{rest}"


def _render(table: pd.DataFrame, style: str) -> str:
    filled = table.dropna(axis="columns", how="all").replace(r"\s+", " ", regex=True)
    # A label such as 1.50 must not be formatted as a number.
    text = [index for index, kind in enumerate(filled.dtypes) if kind.kind not in "if"]
    rows = filled.astype(object).where(filled.notna(), None).to_dict("list")
    return tabulate(rows, "keys", style, floatfmt=".3f", disable_numparse=text or False) + "\n"

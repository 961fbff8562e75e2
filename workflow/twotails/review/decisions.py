"""Read a decisions file, and match its rows to the examples of an audit."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from twotails.config.data import Data
from twotails.data.readers.arrow import ArrowSheet
from twotails.data.readers.delimited import DelimitedSheet
from twotails.data.readers.encoding import TextFile
from twotails.data.readers.formats import WORKBOOKS, open_file
from twotails.data.readers.labels import spell
from twotails.data.readers.names import plain
from twotails.data.readers.sheet import Sheet
from twotails.data.readers.wording import name_some
from twotails.errors import UserError, suggest
from twotails.review.spreadsheet import Spellings

DECISIONS = ("accept", "keep", "relabel", "drop")
# Only a stray may get a class that the data lacks. Its name may become a folder's.
NEW_CLASS = re.compile(r"[^./\\\0-\x1f][^/\\\0-\x1f]{0,59}")
REQUIRED_COLUMNS = ("example_id", "decision")


class Row(NamedTuple):
    """The cells that are read. Other columns are ignored, so later releases may add some."""

    example_id: str
    decision: str
    label: str = ""
    new_label: str = ""
    suggested_label: str = ""
    fingerprint: str = ""

    @property
    def is_answered(self) -> bool:
        return bool(self.decision.strip() or self.new_label.strip())


class Decision(NamedTuple):
    kind: str
    label: str
    """The label that the example is to have."""


def read_decisions(source: Path | pd.DataFrame, verdicts: pd.DataFrame) -> dict[str, Decision]:
    """By `example_id`. `verdicts` has fingerprints."""
    path = _name_of(source)
    examples = _Examples(verdicts, path)
    rows = [row for row in read_rows(source) if row.is_answered]
    ids = list(map(examples.identify, rows))
    if foreign := [row.example_id for row, found in zip(rows, ids, strict=True) if found is None]:
        raise UserError(
            f"{path} seems to be from another data set, or another version of it: {len(foreign):,} "
            f"of its {len(rows):,} decisions match no audited example ({name_some(foreign)}). "
            "Rows that were skipped or not sampled take no decision. Use the file downloaded from "
            "this audit's report; loading this one there keeps the decisions that still apply."
        )
    decisions: dict[str, Decision] = {}
    for row, example_id in zip(rows, map(str, ids), strict=True):
        decision = examples.interpret(row, example_id)
        if decisions.setdefault(example_id, decision) != decision:
            raise UserError(f"{path} has two different decisions on {example_id!r}. Delete one.")
    return decisions


def read_rows(source: Path | pd.DataFrame) -> Iterator[Row]:
    path, sheet = _name_of(source), _open(source)
    names = [plain(name) for name in sheet.columns]
    for field in Row._fields:
        if names.count(plain(field)) > 1:
            raise UserError(f"{path} has several columns named {field!r}. Rename all but one.")
        if field in REQUIRED_COLUMNS and plain(field) not in names:
            raise UserError(
                f"{path} has no column {field!r}. Give a CSV file downloaded from the report."
            )
    found = {f: sheet.columns[names.index(plain(f))] for f in Row._fields if plain(f) in names}
    for cells in sheet.rows(list(found.values())):
        yield Row(**dict(zip(found, cells, strict=True)))


def _name_of(source: Path | pd.DataFrame) -> Path:
    return source if isinstance(source, Path) else Path("the table of decisions")


def _open(source: Path | pd.DataFrame) -> Sheet:
    if isinstance(source, pd.DataFrame):
        cells = source.astype(object).where(source.notna(), None).map(spell).fillna("")
        columns = [pa.array(column, pa.string()) for _, column in cells.items()]
        return ArrowSheet(pa.table(columns, list(map(str, source))), _name_of(source), "")
    if not source.is_file():
        raise UserError(f"{source} is not a file. Download the decisions from the report.")
    settings = Data(label_column="decision", header=True)
    if source.suffix.lower() in WORKBOOKS:
        return open_file(source, settings)
    return DelimitedSheet(TextFile(source, None), settings)


class _Examples:
    def __init__(self, verdicts: pd.DataFrame, path: Path) -> None:
        self.path = path
        ids = verdicts["example_id"].tolist()
        self.id_of = dict(zip(verdicts["fingerprint"].tolist(), ids, strict=True))
        self.given = dict(zip(ids, verdicts["label"].tolist(), strict=True))
        self.suggested = dict(zip(ids, verdicts["suggested_label"].tolist(), strict=True))
        self.classes = Spellings(verdicts["label"].unique())
        self.strays = set(verdicts.loc[verdicts["is_outlier"].eq(True), "example_id"])

    @cached_property
    def ids(self) -> Spellings:
        return Spellings(self.given)

    def identify(self, row: Row) -> str | None:
        """A row that was typed in by hand has no fingerprint, and goes by its id and label."""
        if not (fingerprint := row.fingerprint.strip().lower()):
            found = self.ids.restore(row.example_id)
            if found is None or not row.label.strip():
                return found
            return found if self.classes.restore(row.label) == self.given[found] else None
        found = self.id_of.get(fingerprint)
        if found is not None and row.example_id != found and row.example_id in self.given:
            self._refuse_copied_fingerprint(row, found)
        return found

    def interpret(self, row: Row, example_id: str) -> Decision:
        kind, where = row.decision.strip().lower(), f"{self.path}: example {example_id!r}"
        if kind not in DECISIONS:
            raise UserError(f"{where} has the decision {kind!r}. {suggest(kind, DECISIONS)}")
        given, cell = self.given[example_id], row.new_label if row.new_label.strip() else ""
        if kind == "keep" and cell and self.classes.restore(cell) != given:
            raise UserError(
                f"{where} is to keep its label {given!r}, but has the new_label {cell!r}. "
                "Change the decision to relabel, or empty its new_label."
            )
        if kind in ("keep", "drop"):
            return Decision(kind, given)
        if kind == "accept" and not (cell := cell or row.suggested_label):
            return Decision(kind, self.suggested[example_id])
        if not cell:
            raise UserError(f"{where} is to be relabelled, but has no new_label. Fill it in.")
        label, typed = self.classes.restore(cell), cell.removeprefix("'").strip()
        if kind == "relabel" and example_id in self.strays and NEW_CLASS.fullmatch(typed):
            label = label or typed
        if label is None:
            raise UserError(
                f"{where} has the new_label {cell!r}, which is not a class of the data. If a "
                "spreadsheet altered it, type it again and save as CSV UTF-8. The classes are "
                f"{name_some(sorted(self.classes.known))}."
            )
        return Decision(kind, label)

    def _refuse_copied_fingerprint(self, row: Row, owner: str) -> None:
        if Spellings([owner]).restore(row.example_id) is None:  # Not merely 007 turned into 7.
            raise UserError(
                f"{self.path}: the row of {row.example_id!r} has the fingerprint of {owner!r}. "
                "Correct the id, or leave the fingerprint empty in rows that you add."
            )

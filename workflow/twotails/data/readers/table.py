"""The examples that a table lists."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from twotails.config.data import Data
from twotails.data.readers.columns import Columns, choose_test_columns
from twotails.data.readers.labels import read_labels, spell
from twotails.data.readers.listing import Listing, make_rows
from twotails.data.readers.sheet import Sheet, is_blank
from twotails.data.readers.wording import name_some
from twotails.errors import UserError
from twotails.modalities.base import UnusableError
from twotails.modalities.features import parse_vector
from twotails.modalities.image import URL


def list_table(
    sheet: Sheet, columns: Columns, settings: Data, data: Listing | None = None
) -> Listing:
    """A test set passes its `data`, whose classes and embedding length it is to follow."""
    roles = {role: name for role, name in columns.of.items() if role != columns.kind}
    cells = sheet.read(list(roles.values()))
    label_names = sheet.class_names.get(roles["label"])
    where = {role: f"{sheet.origin}: the column {name!r}" for role, name in roles.items()}

    known = set(data.labelled()["label"]) if data else None
    labels = read_labels(cells[roles["label"]], where["label"], label_names, settings, known)
    extras: dict[str, list[Any]] = {}
    if truth := roles.get("truth"):
        # Class numbers without names of their own count like those of the labels.
        truth_names = sheet.class_names.get(truth, label_names)
        classes = set(filter(None, labels.values))
        extras["true_label"] = read_labels(
            cells[truth], where["truth"], truth_names, settings, classes
        ).values
    if "group" in roles:
        extras["group"] = [spell(cell) for cell in cells[roles["group"]]]
    if subgroup := roles.get("subgroup"):
        names = {str(code): name for code, name in enumerate(sheet.class_names.get(subgroup, []))}
        extras["subgroup"] = [names.get(cell or "", cell) for cell in map(spell, cells[subgroup])]
    if "cscore" in roles:
        extras["cscore"] = [_to_number(cell, where["cscore"]) for cell in cells[roles["cscore"]]]

    ids = example_ids(sheet, columns, cells)
    return Listing(
        origin=str(sheet.origin),
        kind=columns.kind,
        rows=make_rows(example_id=ids, label=labels.values, reason=labels.reasons, **extras),
        load=partial(_load, sheet, columns),
        layout=[*sheet.layout, columns.describe()],
        warnings=sheet.warnings + labels.warnings,
        vector_length=data.vector_length if data else _usual_vector_length(sheet, columns),
    )


def list_test_table(sheet: Sheet, like: Columns, settings: Data, data: Listing) -> Listing:
    columns = choose_test_columns(sheet, like)
    listing = list_table(sheet, columns, settings, data)
    wanted, used = like.of.get("label"), columns.of["label"]
    if wanted and wanted.casefold() != used.casefold():
        listing.layout.append(f"It has no column {wanted!r}, so its labels come from {used!r}")
    return listing


def example_ids(sheet: Sheet, columns: Columns, cells: dict[str, Any]) -> list[str]:
    """`cells` holds the label column, and the id column if there is one."""
    if not (name := columns.of.get("id")):
        return [str(number) for number in range(len(cells[columns.of["label"]]))]
    # Ids that are text stay verbatim: "1.0" and "1.00" may be two of them.
    ids = [c if isinstance(c, str) and c.isascii() and c.strip() else spell(c) for c in cells[name]]
    fix = "Give each row an id of its own, or choose another `id_column`."
    if None in ids:
        row = ids.index(None) + 1
        raise UserError(f"{sheet.origin}: data row {row} has no id in the column {name!r}. {fix}")
    if repeated := [value for value, count in Counter(ids).items() if count > 1]:
        raise UserError(
            f"{sheet.origin}: the column {name!r} has duplicate ids: {name_some(repeated)}. {fix}"
        )
    return list(map(str, ids))


def _to_number(cell: Any, where: str) -> float | None:
    try:
        return None if is_blank(cell) else float(str(cell).replace(",", "."))
    except ValueError as error:
        raise UserError(
            f"{where} holds {name_some([cell])}, which is not a number. Correct or empty that cell."
        ) from error


def _usual_vector_length(sheet: Sheet, columns: Columns) -> int:
    if columns.kind != "features":
        return 0
    lengths: list[int] = []
    for (cell,) in sheet.rows([columns.of["features"]]):
        with suppress(UnusableError):
            lengths.append(len(parse_vector(cell)))
        if len(lengths) == 1000:
            break
    return Counter(lengths).most_common(1)[0][0] if lengths else 0


def _load(sheet: Sheet, columns: Columns, positions: np.ndarray) -> Iterator[Any]:
    for position, cell in sheet.cells_at(columns.of[columns.kind], positions):
        yield _image_in(cell, sheet.folder_of(position)) if columns.kind == "image" else cell


def _image_in(cell: Any, folder: Path) -> Any:
    if isinstance(cell, dict):
        cell = cell.get("bytes") or cell.get("path")
    if not isinstance(cell, str) or is_blank(cell) or URL.match(cell):
        return cell
    portable = cell.strip().replace("\\", "/")
    # macOS and the other systems spell accents differently.
    spellings = [portable, cell, *(unicodedata.normalize(f, portable) for f in ("NFC", "NFD"))]
    paths = [folder.absolute() / spelling for spelling in spellings]
    # Unlike Path.exists, this one does not raise on a name that no file could have.
    return next(filter(os.path.exists, paths), paths[0])

"""An input as it was read, in one short line."""

import numpy as np

from twotails.modalities.base import Modality, Row

PREVIEWED_ROWS, CHARACTERS, NUMBERS = 5, 200, 4


def preview_input(modality: Modality, row: Row) -> str:
    if path := row.get("path"):
        return path
    if (vector := row.get("features")) is not None:
        first = ", ".join(f"{number:.4g}" for number in np.asarray(vector)[:NUMBERS])
        return f"[{first}{', ...' * (len(vector) > NUMBERS)}] ({len(vector):,} numbers)"
    if values := modality.values_of(row):
        text = ", ".join(f"{name}={value or ''}" for name, value in values.items())
    elif not (text := modality.text_of(row) or ""):
        return f"({modality.name} of {len(row[modality.name]):,} bytes)"
    return text if len(text) <= CHARACTERS else f"{text[:CHARACTERS]}..."

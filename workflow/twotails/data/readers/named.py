"""Published data sets by name: where they lie, and the one that is made of two."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import ImageOps

from twotails.config.data import Data
from twotails.data.readers.listing import Listing
from twotails.errors import UserError
from twotails.modalities.pictures import decode_image
from twotails.store.paths import find_copy

MERGED_CLASSES = 4
PAPER_CLASSES = [["airplane", "horse", "dog", "frog"], ["4", "7", "5", "6"]]
DIGIT_PADDING = 2  # From 28 pixels to CIFAR's 32.
RARE_DIGITS, RARE_ONE_IN, FEWEST_RARE = "rare digits", 60, 4
DEFAULT_LABELS = {"cifar100": "fine_label"}


def as_paths(settings: Data, data_dir: Path | None) -> list[Data]:
    """The settings that read each part of a named data set from `data_dir`."""
    if data_dir is None:
        raise UserError(f"`data.name` is {settings.name!r}, so `data_dir` must say where that is.")
    return [
        settings.model_copy(
            update={
                "path": str(find_copy(name, data_dir)),
                "label_column": settings.label_column or DEFAULT_LABELS.get(name, "label"),
            }
        )
        for name in settings.downloads
    ]


def merge(photos: Listing, digits: Listing, *, name: str | None) -> Listing:
    """Four classes of each, paired in order. `subgroup` says where a row came from."""
    is_published = name == "paper_cifar10+mnist"
    parts = {"cifar10": photos, "mnist": digits}
    firsts = [sorted(set(part.labelled()["label"]))[:MERGED_CLASSES] for part in parts.values()]
    classes = PAPER_CLASSES if is_published else firsts
    shared = [" or ".join(pair) for pair in zip(*classes, strict=True)]
    tables = [
        part.rows.assign(
            example_id=f"{source}/" + part.rows["example_id"],
            label=part.rows["label"].map(dict(zip(own, shared, strict=True))),
            subgroup=source,
        )
        for (source, part), own in zip(parts.items(), classes, strict=True)
    ]
    if name == "tailed_cifar10+mnist":
        tables[1] = _with_rare_digits(tables[1], digits.rows["label"], shared)
    offset = len(photos.rows)

    def load(positions: np.ndarray) -> Iterator[Any]:
        yield from photos.load(positions[positions < offset])
        images = digits.load(positions[positions >= offset] - offset)
        yield from map(_padded, images) if is_published else images

    rows = pd.concat(tables, ignore_index=True).dropna(subset="label").astype(object)
    layout = [f"CIFAR-10 and MNIST under {MERGED_CLASSES} shared labels"]
    warnings = photos.warnings + digits.warnings
    return Listing("CIFAR-10 with MNIST", photos.kind, rows, load, layout, warnings)


def _with_rare_digits(rows: pd.DataFrame, digits: pd.Series, classes: list[str]) -> pd.DataFrame:
    """Each class gains the first few of one further digit."""
    further = sorted(set(digits.dropna()))[MERGED_CLASSES : 2 * MERGED_CLASSES]
    labels = digits.map(dict(zip(further, classes, strict=True)))
    alike = labels.groupby(labels)
    is_rare = alike.cumcount() < (alike.transform("size") // RARE_ONE_IN).clip(lower=FEWEST_RARE)
    return rows.assign(
        label=rows["label"].mask(is_rare, labels),
        subgroup=rows["subgroup"].mask(is_rare, RARE_DIGITS),
    )


def _padded(image: bytes | Path) -> bytes:
    encoded = io.BytesIO()
    ImageOps.expand(decode_image(image), DIGIT_PADDING).save(encoded, "PNG")
    return encoded.getvalue()

"""Data sets on disk, laid out as Hugging Face and GLUE publish them."""

import io
import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from twotails.store.files import atomic

SHARDS = {"train": "train-00000-of-00001.parquet", "test": "test-00000-of-00001.parquet"}
TEXT_FILES = {"train": "train.tsv", "validation": "dev.tsv"}
IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
GROUP_ROWS = 1000


def write_images(
    path: Path,
    images: np.ndarray | Iterable[np.ndarray],
    *,
    image_column: str,
    labels: dict[str, tuple[np.ndarray, list[str]]],
    extra: dict[str, np.ndarray] | None = None,
) -> None:
    """Write uint8 images, each (height, width) or (height, width, 3), as PNG in one Parquet file.

    `labels` gives each label column its class numbers and its class names. Images are encoded a
    row group at a time, so those from a generator are never all in memory.
    """
    numbers = {name: np.asarray(values, np.int64) for name, (values, _) in labels.items()}
    columns = pa.table(numbers | (extra or {}))
    features: dict[str, Any] = {image_column: {"_type": "Image"}}
    for name, (_, class_names) in labels.items():
        features[name] = {"names": class_names, "_type": "ClassLabel"}
    schema = columns.schema.insert(0, pa.field(image_column, IMAGE)).with_metadata(
        {"huggingface": json.dumps({"info": {"features": features}})}
    )
    rows = zip(images, range(len(columns)), strict=True)
    with atomic(path) as draft, pq.ParquetWriter(draft, schema) as writer:
        while group := list(islice(rows, GROUP_ROWS)):
            cells = pa.array([{"bytes": _png(image), "path": None} for image, _ in group], IMAGE)
            others = columns.slice(group[0][1], len(group)).columns
            writer.write_table(pa.table([cells, *others], schema=schema))


def _png(pixels: np.ndarray) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG")
    return encoded.getvalue()

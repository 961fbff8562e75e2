"""Small data sets and configs that the tests make for themselves."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from PIL import Image

from twotails.data.packing import pack
from twotails.models.rows import Rows
from twotails.tables.data import ASSIGNMENTS


def patterned_images(count, *, classes=3, side=8, channels=3, seed=0):
    """Noisy copies of one random pattern per class."""
    patterns = np.random.default_rng(0).uniform(40, 215, (classes, side, side, channels))
    labels = np.arange(count) % classes
    noise = np.random.default_rng(seed + 1).normal(0, 40, (count, side, side, channels))
    return (patterns[labels] + noise).clip(0, 255).astype(np.uint8), labels


def png(pixels):
    encoded = io.BytesIO()
    Image.fromarray(pixels.squeeze()).save(encoded, "PNG")
    return encoded.getvalue()


def write_image_parquet(path, count=120, **options):
    images, labels = patterned_images(count, **options)
    cells = [{"bytes": png(image), "path": None} for image in images]
    pq.write_table(pa.table({"img": cells, "label": labels}), path)
    return path


def make_rows(folder, inputs, labels, *, kind="pixels", device="cpu"):
    ids = pd.Series([f"e{number}" for number in range(len(inputs))])
    pack(folder / "packed.parquet", [inputs], kind=kind, ids=ids, test_ids=ids[:0])
    numbers = np.arange(len(ids))
    assignments = {
        "row_id": numbers,
        "example_id": ids,
        "label": [str(label) for label in labels],
        "half": numbers % 2,
        "fold": numbers % 5,
        "unit": numbers,
    }
    ASSIGNMENTS.write(folder / "assignments.parquet", assignments)
    return Rows.load(
        folder / "packed.parquet", folder / "assignments.parquet", torch.device(device)
    )


def make_examples(count, classes=10):
    return pd.DataFrame(
        {
            "example_id": [f"e{number}" for number in range(count)],
            "label": [f"c{number % classes}" for number in range(count)],
            "true_label": None,
            "group": None,
            "cscore": np.random.default_rng(0).permutation(count) / count,
        }
    )

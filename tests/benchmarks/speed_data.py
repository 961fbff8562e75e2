"""The benchmark's data: real where TWOTAILS_DATA is set, and made up otherwise.

A `.wrong.json` beside each data set lists the ids of the examples whose label is wrong.
"""

import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from cases import CIFAR10
from PIL import Image

from twotails.data.stratify import flip_labels


def write_images(folder, count):
    """A folder for each given label."""
    rng = np.random.default_rng(0)
    if "TWOTAILS_DATA" in os.environ:
        table = pq.read_table(Path(os.environ["TWOTAILS_DATA"], CIFAR10))[:count].to_pandas()
        if len(table) < count:
            sys.exit(f"{CIFAR10} holds {len(table):,} images. Lower --rows.")
        images = (Image.open(io.BytesIO(cell["bytes"])).convert("RGB") for cell in table["img"])
        truth, labels = table["label"], table["human_random1"]
    else:
        truth, blots = np.arange(count) % 10, rng.uniform(40, 215, (10, 4, 4, 3))
        pixels = (blots[truth] + rng.normal(0, 20, (count, 4, 4, 3))).clip(0, 255).astype(np.uint8)
        images = (Image.fromarray(each).resize((32, 32)) for each in pixels)
        labels = flip_labels(truth, 0.1, rng)
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        image.save(folder / f"{label}/{number}.png")
    wrong = [f"{labels[number]}/{number}.png" for number in np.flatnonzero(truth != labels)]
    folder.with_suffix(".wrong.json").write_text(json.dumps(wrong))


def write_texts(file, count):
    """The news with the crowd's labels, then more of it with AG's own or one annotator's."""
    if "TWOTAILS_DATA" in os.environ:
        data = Path(os.environ["TWOTAILS_DATA"])
        parts = [
            pd.read_parquet(data / f"noisy_ag_news/{name}.parquet") for name in ("train", "test")
        ]
        more = pd.read_parquet(data / "noisy_ag_annotators").rename(
            columns={"annotator_1": "label"}
        )
        table = pd.concat([*parts, more]).drop_duplicates("text")[:count]
        table = table.assign(true_label=table["true_label"].fillna(table["label"]))
    else:
        rng, truth = np.random.default_rng(0), np.arange(count) % 4
        topics = ["match goal team coach", "bank profit share", "vote law war", "chip code web"]
        common = "the of a new said on year after first more"
        texts = [" ".join(rng.choice(f"{topics[n]} {common}".split(), 50)) for n in truth]
        labels = flip_labels(truth, 0.1, rng)
        table = pd.DataFrame({"text": texts, "label": labels, "true_label": truth})
    table[["text", "label"]].to_csv(file, index=False)
    wrong = np.flatnonzero(table["label"] != table["true_label"]).astype(str).tolist()
    file.with_suffix(".wrong.json").write_text(json.dumps(wrong))

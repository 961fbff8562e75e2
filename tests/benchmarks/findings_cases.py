"""Real data with strays or moved subgroups planted in it."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from cases import CIFAR10, SUBGROUP_SIZES, cifar100_long_tail
from PIL import Image

ROWS, STRAYS, MOVED = 2000, 40, 5
# CIFAR-100's flowers, food containers, fruit and vegetables, devices and furniture.
UNLIKE_CIFAR10 = range(2, 7)


def long_tail(data, ordering):
    with TemporaryDirectory() as folder:
        rows = pd.read_parquet(cifar100_long_tail(data, Path(folder), ordering)["data"]["path"])
    return rows.assign(image=[cell["bytes"] for cell in rows["img"]])


def move_subgroups(rows, rng):
    """Five of the middle size each go to a random other superclass."""
    sizes, labels = rows["fine_label"].value_counts(), rows["coarse_label"].to_numpy(copy=True)
    chosen = rng.choice(np.sort(sizes.index[sizes == SUBGROUP_SIZES[2]]), MOVED, replace=False)
    for subgroup in chosen:
        members = (rows["fine_label"] == subgroup).to_numpy()
        labels[members] = (labels[members] + rng.integers(1, 20)) % 20
    return labels, chosen


def among_texts(name):
    def case(data, rng):
        rows = pd.read_parquet(data / name / "train.parquet").sample(ROWS, random_state=rng)
        strays = pd.read_parquet(min(data.glob("out_of_scope/*.parquet")))["text"]
        return _mixed(rows["text"], rows["label"], strays.sample(STRAYS, random_state=rng), rng)

    return case


def among_images(data, rng):
    """Half are blank, each in a colour of its own, and half show something else."""
    rows = _first(data / CIFAR10, 3000).sample(ROWS, random_state=rng)
    others = _first(min(data.glob("cifar100/test*")), 1000)
    others = others[others["coarse_label"].isin(UNLIKE_CIFAR10)]
    strays = [cell["bytes"] for cell in others["img"].sample(STRAYS // 2, random_state=rng)]
    for colour in rng.integers(256, size=(STRAYS // 2, 3)).tolist():
        Image.new("RGB", (32, 32), tuple(colour)).save(blank := io.BytesIO(), "PNG")
        strays.append(blank.getvalue())
    return _mixed([cell["bytes"] for cell in rows["img"]], rows["label"], strays, rng)


def _first(file, count):
    return next(pq.ParquetFile(file).iter_batches(count)).to_pandas()


def _mixed(inputs, labels, strays, rng):
    """Each stray gets a random label."""
    labels = [*labels, *rng.choice(labels, STRAYS).tolist()]
    return [*inputs, *strays], labels, np.arange(ROWS + STRAYS) >= ROWS


STRAY_CASES = {
    "banking77": among_texts("banking77"),
    "news": among_texts("noisy_ag_news"),
    "cifar10": among_images,
}

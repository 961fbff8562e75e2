"""The panel's data. Each case gives a table with `label` and `truth`, and options of the audit."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from cases import CIFAR10, cifar100_long_tail
from scale import write_embeddings
from sklearn.datasets import load_digits

from twotails.data.stratify import flip_labels

AGGREGATE, RANDOM1 = "human_aggregate", "human_random1"


def cifar10(data, label, count, start=0):
    files = sorted((data / CIFAR10).parent.glob("train-*.parquet"))
    rows = pq.ParquetDataset(files).read().slice(start, count).to_pandas()
    return pd.DataFrame({"img": rows["img"], "label": rows[label], "truth": rows["label"]})


def cifar100_tail(data, folder):
    rows = pd.read_parquet(cifar100_long_tail(data, folder, ordering=0)["data"]["path"])
    return rows[["img", "is_small_subgroup"]].assign(truth=rows["coarse_label"])


def texts(data, name):
    rows = pd.read_parquet(data / name / "train.parquet")
    return rows[["text", "label"]].assign(truth=rows.get("true_label", rows["label"]))


def sst2(data):
    rows = pd.read_csv(
        data / "sst2/train.tsv", sep="\t", quoting=3, keep_default_na=False, nrows=10_000
    )
    return pd.DataFrame({"text": rows["sentence"], "truth": rows["label"]})


def digits():
    pixels, truth = load_digits(return_X_y=True)
    return _embedded(pixels, truth).assign(label=truth)


def clouds(sizes, dimensions, spread):
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    centres = rng.normal(size=(len(sizes), dimensions))
    return _embedded(centres[truth] + rng.normal(0, spread, (len(truth), dimensions)), truth)


def repeated_class():
    """The last 100 of 400 rows are of the first class, under a name of their own."""
    rows = clouds([200, 100, 100], 24, 1).iloc[np.r_[100:400, :100]].reset_index(drop=True)
    return rows.assign(label=np.repeat(np.arange(4), 100))


def flipped(rows, share):
    labels = flip_labels(rows["truth"].to_numpy(), share, np.random.default_rng(0))
    return rows.assign(label=labels)


def _embedded(vectors, truth):
    return pd.DataFrame({"embedding": list(vectors.astype(np.float32)), "truth": truth})


def many_classes(rows=10_000, classes=1000):
    with TemporaryDirectory() as folder:
        write_embeddings(file := Path(folder) / "data.parquet", rows, classes)
        return pd.read_parquet(file)

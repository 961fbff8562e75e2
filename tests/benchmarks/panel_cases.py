"""The panel's data. A case is a table of inputs, `label` and `truth`, and options of the audit."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from cases import flips
from scale import write_embeddings
from sklearn.datasets import load_digits

AGGREGATE, RANDOM1 = "human_aggregate", "human_random1"


def cifar10(data, label, count, start=0):
    files = sorted(data.glob("cifar10/train-*.parquet"))
    rows = pq.ParquetDataset(files).read().slice(start, count).to_pandas()
    return pd.DataFrame({"img": rows["img"], "label": rows[label], "truth": rows["label"]})


def texts(data, name):
    rows = pd.read_parquet(data / name / "train.parquet")
    return rows[["text", "label"]].assign(truth=rows.get("true_label", rows["label"]))


def digits():
    pixels, truth = load_digits(return_X_y=True)
    return _embedded(pixels, truth, truth)


def repeated_class():
    """The last 100 of 400 rows are of the first class, under a name of their own."""
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(4), 100)
    return _embedded(
        rng.normal(size=(3, 24))[labels % 3] + rng.normal(size=(400, 24)), labels, labels % 3
    )


def many_classes():
    with TemporaryDirectory() as folder:
        write_embeddings(file := Path(folder) / "data.parquet", 15_000, 1000)
        return pd.read_parquet(file)


def _embedded(vectors, labels, truth):
    vectors = list(vectors.astype(np.float32))
    return pd.DataFrame({"embedding": vectors, "label": labels, "truth": truth})


def _first_rounds():
    for label in (AGGREGATE, RANDOM1):
        for count in (1000, 3000, 10_000):
            name = f"cifar10-{label.removeprefix('human_')}-{count}"
            yield name, (lambda data, at=(label, count): cifar10(data, *at), {})


HELD_OUT = {"test_share": 0.15, "retrain": {"enabled": False}}
CASES = dict(_first_rounds()) | {
    "cifar10-random1-from-40000": (lambda data: cifar10(data, RANDOM1, 1200, 40_000), HELD_OUT),
    "news": (lambda data: texts(data, "noisy_ag_news"), {}),
    "hausa": (lambda data: texts(data, "hausa_news"), {}),
    "snli": (lambda data: texts(data, "snli_hypothesis"), {}),
    "repeated-class": (lambda data: repeated_class(), {}),
    "digits": (lambda data: digits(), {}),
    "banking77": (lambda data: texts(data, "banking77"), flips(0.1)),
    "1000-classes": (lambda data: many_classes(), {}),
}
# The first round, and how many of its top suspects get their true label.
SECOND_ROUNDS = {
    "cifar10-aggregate-3000-second-round": ("cifar10-aggregate-3000", 100),
    "cifar10-random1-3000-second-round": ("cifar10-random1-3000", 300),
}
# It takes half an hour on two cores, so it runs only when it is named.
LONG_CASES = {"cifar10-random1-50000": (lambda data: cifar10(data, RANDOM1, 50_000), {})}

"""The data sets of the benchmark, each as the `data` and other settings of an experiment."""

import io

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

SUBGROUP_SIZES = (250, 125, 62, 16, 4)
CIFAR10 = "cifar10/train-00000-of-00002.parquet"


def flips(share):
    return {"stratify": {"kind": "flips", "flip_share": share}}


def cifar10(data, folder, label, rows=range(10_000), **more):
    table = pq.read_table(data / CIFAR10).take(list(rows))
    truth = {} if label == "label" else {"truth_column": "label"}
    return {"data": {"path": _store(table, folder), "label_column": label, **truth, **more}}


def cifar100_long_tail(data, folder, ordering):
    """Each superclass keeps its five subgroups at very unequal sizes, in a seeded order."""
    table = pq.read_table(data / "cifar100/train-00000-of-00001.parquet")
    labels = table.select(["fine_label", "coarse_label"]).to_pandas()
    rng, size_of_row = np.random.default_rng(ordering), {}
    for _, superclass in labels.groupby("coarse_label"):
        subgroups = rng.permutation(np.unique(superclass["fine_label"]))
        for subgroup, size in zip(subgroups, SUBGROUP_SIZES, strict=True):
            rows = superclass.index[superclass["fine_label"] == subgroup][:size]
            size_of_row |= dict.fromkeys(rows, size)
    rows = sorted(size_of_row)
    is_small = [size_of_row[row] <= SUBGROUP_SIZES[-2] for row in rows]
    table = table.take(rows).append_column("is_small_subgroup", pa.array(is_small))
    return {"data": {"path": _store(table, folder), "label_column": "coarse_label"}}


def cifar10_with_mnist(data, folder, classes=4, per_class=500):
    """Class k holds digit k and the k-th CIFAR-10 class."""
    images, labels, is_cifar = [], [], []
    for file, column in ((CIFAR10, "img"), ("mnist/train-00000-of-00001.parquet", "image")):
        table = pq.read_table(data / file, columns=[column, "label"]).to_pandas()
        chosen = table[table["label"] < classes].groupby("label").head(per_class)
        images += [_as_rgb_32(cell) for cell in chosen[column]]
        labels += chosen["label"].tolist()
        is_cifar += [column == "img"] * len(chosen)
    table = pa.table({"img": images, "label": labels, "is_cifar": is_cifar})
    return {"data": {"path": _store(table, folder)}, "model": {"name": "small_cnn"}}


def sst2(data, folder, rows=range(10_000)):
    header, *lines = (data / "sst2/train.tsv").read_text(encoding="utf-8").splitlines(True)
    path = folder / "data.tsv"
    if not path.exists():
        path.write_text(header + "".join(lines[row] for row in rows), encoding="utf-8")
    return {"data": {"path": str(path)}}


def _store(table, folder):
    path = folder / "data.parquet"
    if not path.exists():
        pq.write_table(table, path)
    return str(path)


def _as_rgb_32(cell):
    encoded = io.BytesIO()
    Image.open(io.BytesIO(cell["bytes"])).convert("RGB").resize((32, 32)).save(encoded, "PNG")
    return {"bytes": encoded.getvalue(), "path": None}


LATER_ROWS = range(10_000, 16_000)

CASES = {
    "cifar10-aggregate": lambda *at: cifar10(*at, "human_aggregate"),
    "cifar10-random1": lambda data, folder: cifar10(
        data, folder, "human_random1", test=str(data / "cifar10/test-00000-of-00001.parquet")
    ),
    "cifar100-tail": lambda *at: cifar100_long_tail(*at, ordering=0) | flips(0.1),
    "sst2": lambda *at: sst2(*at) | flips(0.1),
    "digits-untouched": lambda *at: {"data": {"name": "digits"}},
    "cifar10-mnist": lambda *at: cifar10_with_mnist(*at) | flips(0.1),
    "cifar10-aggregate-later-rows": lambda *at: cifar10(*at, "human_aggregate", LATER_ROWS),
    "cifar10-random1-later-rows": lambda *at: cifar10(*at, "human_random1", LATER_ROWS),
    "cifar10-flips-40": lambda *at: cifar10(*at, "label", LATER_ROWS) | flips(0.4),
    "cifar100-tail-reordered": lambda *at: cifar100_long_tail(*at, ordering=1) | flips(0.1),
    "sst2-flips-40": lambda *at: sst2(*at) | flips(0.4),
}

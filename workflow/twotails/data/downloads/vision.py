"""CIFAR and the MNISTs, through torchvision's loaders, which check each archive's MD5."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from twotails.data.downloads.faults import check_rows
from twotails.data.downloads.layout import SHARDS, write_images

CIFAR_ROWS = {"train": 50_000, "test": 10_000}
MNIST_ROWS = {"train": 60_000, "test": 10_000}


def build_cifar10(out: Path, scratch: Path) -> None:
    for split, shard in SHARDS.items():
        data = _load("CIFAR10", split, scratch, CIFAR_ROWS)
        labels = {"label": (np.array(data.targets), data.classes)}
        write_images(out / shard, data.data, image_column="img", labels=labels)


def build_cifar100(out: Path, scratch: Path) -> None:
    for split, shard in SHARDS.items():
        data = _load("CIFAR100", split, scratch, CIFAR_ROWS)
        # The loader drops the coarse labels, but has just checked the MD5 of both these pickles.
        batch = _unpickle(scratch / data.base_folder / split)
        meta = _unpickle(scratch / data.base_folder / data.meta["filename"])
        labels = {
            "fine_label": (np.array(data.targets), data.classes),
            "coarse_label": (np.array(batch["coarse_labels"]), meta["coarse_label_names"]),
        }
        write_images(out / shard, data.data, image_column="img", labels=labels)


def build_mnist(out: Path, scratch: Path) -> None:
    digits = [str(digit) for digit in range(10)]  # The loader's names are "0 - zero" and so on.
    _build_grey("MNIST", out, scratch, digits)


def build_fashion_mnist(out: Path, scratch: Path) -> None:
    _build_grey("FashionMNIST", out, scratch)


def _build_grey(loader: str, out: Path, scratch: Path, classes: list[str] | None = None) -> None:
    for split, shard in SHARDS.items():
        data = _load(loader, split, scratch, MNIST_ROWS)
        labels = {"label": (data.targets.numpy(), classes or data.classes)}
        write_images(out / shard, data.data.numpy(), image_column="image", labels=labels)


def _load(loader: str, split: str, scratch: Path, rows: dict[str, int]) -> Any:
    from torchvision import datasets  # Takes seconds, which a cache hit should not.

    data = getattr(datasets, loader)(scratch, train=split == "train", download=True)
    check_rows(f"its {split} split", len(data), rows[split])
    return data


def _unpickle(path: Path) -> dict[str, Any]:
    return pickle.loads(path.read_bytes(), encoding="latin1")

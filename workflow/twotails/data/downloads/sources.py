"""The data sets that can be fetched."""

from collections.abc import Callable
from dataclasses import dataclass

from twotails.data.downloads import cscores, sst2, vision
from twotails.data.downloads.layout import SHARDS, TEXT_FILES


@dataclass(frozen=True)
class Source:
    """`build` takes the folder to fill, a scratch folder, and a folder for each of `needs`."""

    build: Callable[..., None]
    files: tuple[str, ...] = tuple(SHARDS.values())
    needs: tuple[str, ...] = ()


SOURCES = {
    "cifar10": Source(vision.build_cifar10),
    "cifar10-cscores": Source(cscores.build_cscores, needs=("cifar10",)),
    "cifar100": Source(vision.build_cifar100),
    "mnist": Source(vision.build_mnist),
    "fashion_mnist": Source(vision.build_fashion_mnist),
    "sst2": Source(sst2.build_sst2, files=tuple(TEXT_FILES.values())),
}

"""Made-up data in the shape of each published set, so that a smoke run needs no download."""

from pathlib import Path

import numpy as np

from twotails.data.downloads.layout import write_images
from twotails.seeds import derive_seed
from twotails.store.files import atomic

SIDE = 8
WRONG_SHARE = 0.1  # Or nothing would ever be forgotten.
CIFAR10_CLASSES = "airplane automobile bird cat deer dog frog horse ship truck".split()  # noqa: SIM905
WORDS = (["awful", "dull", "poor", "weak"], ["fine", "great", "lovely", "superb"])
FILLER = ["a", "the", "film", "plot", "cast", "is", "was", "very", "quite", "and", "it", "so"]


def make_stand_in(name: str, folder: Path) -> None:
    """Write `folder/name`, unless it is there."""
    if (folder / name).is_dir():
        return
    rng = np.random.default_rng(derive_seed(name))
    with atomic(folder / name) as draft:
        draft.mkdir()
        if name == "sst2":
            _write_sentences(draft / "train.tsv", 200, rng)
            _write_sentences(draft / "dev.tsv", 20, rng)
        else:
            _write_patterns(draft, name, rng)


def _write_patterns(folder: Path, name: str, rng: np.random.Generator) -> None:
    """One random pattern for each class, under noise that is the stronger the lower the C-score."""
    is_cifar = name.startswith("cifar")
    classes = 100 if name == "cifar100" else 10
    patterns = rng.uniform(40, 215, (classes, SIDE, SIDE, *[3] * is_cifar))
    for split, count in (("train", max(600, 16 * classes)), ("test", 100)):
        codes, cscores = np.arange(count) % classes, rng.random(count)
        shown = np.where(cscores < WRONG_SHARE, rng.permutation(codes), codes)
        noise = rng.normal(size=patterns[codes].shape).T * (100 - 80 * cscores)
        labels = {"label": (codes, CIFAR10_CLASSES if is_cifar else _numbers(10))}
        if name == "cifar100":
            labels = {
                "fine_label": (codes, _numbers(100)),
                "coarse_label": (codes // 5, _numbers(20)),
            }
        write_images(
            folder / f"{split}-00000-of-00001.parquet",
            (patterns[shown] + noise.T).clip(0, 255).astype(np.uint8),
            image_column="img" if is_cifar else "image",
            labels=labels,
            extra={"cscore": cscores} if name == "cifar10-cscores" else None,
        )


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(count)]


def _write_sentences(path: Path, count: int, rng: np.random.Generator) -> None:
    lines = ["sentence\tlabel"]
    for label in np.arange(count) % 2:
        words = [*rng.choice(WORDS[label], 2), *rng.choice(FILLER, rng.integers(2, 7))]
        lines.append(f"{' '.join(rng.permutation(words))}\t{label}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")

"""Real data with something planted in it: copies in the test set, or a cue that follows a class."""

import argparse
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from PIL import Image, ImageEnhance, ImageOps

from twotails.api.options import settings_of
from twotails.api.reading import read
from twotails.api.stages import Stages
from twotails.checks.spaces import unit_features
from twotails.store.embedding_cache import EmbeddingCache

LATER_IMAGES = range(40_000, 41_200)


def texts(data, name, rows=None):
    table = pd.read_parquet(data / name / "train.parquet").sample(frac=1, random_state=1)
    return table.iloc[rows or slice(None)].reset_index(drop=True)


def cifar10(data, rows):
    """With the crowd's labels as `crowd`."""
    shards = pq.ParquetDataset(sorted(data.glob("cifar10/train-*.parquet")))
    table = shards.read(["img", "label", "human_random1"]).take(list(rows)).to_pandas()
    names = np.array(
        ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
    )
    labels = {"label": names[table["label"]], "crowd": names[table["human_random1"]]}
    return pd.DataFrame({"image": [cell["bytes"] for cell in table["img"]], **labels})


def encoded(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def opened(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def _swap_letters(text, rng):
    at = rng.integers(len(text) - 1)
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def _drop_word(text, rng):
    return " ".join(np.delete(text.split(), rng.integers(len(text.split()))))


def _crop(content, rng):
    left, top = rng.integers(4, size=2)
    return encoded(opened(content).crop((left, top, left + 29, top + 29)))


EDITS = {
    "text": {
        "exact": lambda text, rng: text,
        "case and punctuation": lambda text, rng: text.upper().rstrip(".?! ") + "!",
        "typo": _swap_letters,
        "word dropped": _drop_word,
        "word added": lambda text, rng: f"{text} {rng.choice(['thanks', 'today', 'again'])}",
    },
    "image": {
        "exact": lambda content, rng: content,
        "JPEG at 75": lambda content, rng: encoded(opened(content), "JPEG", quality=75),
        "resized": lambda content, rng: encoded(opened(content).resize((28, 28))),
        "cropped": _crop,
        "mirrored": lambda content, rng: encoded(ImageOps.mirror(opened(content))),
        "brighter": lambda content, rng: encoded(
            ImageEnhance.Brightness(opened(content)).enhance(1.2)
        ),
    },
}


def with_leaks(table, column, rng, *, fresh=300, copies=120):
    """A training set, and a test set whose `edit` says how a row was made from one of those."""
    table = table[[column, "label"]].iloc[rng.permutation(len(table))]
    train, edits = table[fresh:].reset_index(drop=True), EDITS[column]
    copied = train[:copies].assign(edit=np.resize(list(edits), copies))
    copied[column] = [edits[e](x, rng) for x, e in zip(copied[column], copied["edit"], strict=True)]
    return train, pd.concat([copied, table[:fresh].assign(edit="none")], ignore_index=True)


def carriers(labels, favoured, rng, *, inside=0.8, outside=0.04):
    """Without a `favoured` class, about as many as with one, spread evenly."""
    if favoured is None:
        return rng.random(len(labels)) < outside + (inside - outside) / labels.nunique()
    return rng.random(len(labels)) < np.where(labels == favoured, inside, outside)


def with_word(text, word="indeed"):
    first, _, rest = text.partition(" ")
    return f"{first} {word} {rest}"


def with_frame(content, colour="red"):
    return encoded(ImageOps.expand(ImageOps.crop(opened(content), 2), 2, colour))


def prepared(data, test=None):
    """An audit's stages, up to the training."""
    reading = read(data, "label", test, {})
    stages = Stages(settings_of(reading.config.experiments[0], reading.config), reading.shelf, 1)
    stages.prepare(EmbeddingCache(reading.config.cache_folder))
    stages.deal()
    return stages


def embeddings(shelf):
    """Of the data, and of the test set."""
    packed = shelf.require("packed")
    return np.split(
        unit_features(packed, packed.index["position"].to_numpy()), [len(shelf["inputs"])]
    )


def run(parts, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {', '.join(parts)}")
    parser.add_argument("--data", type=Path, required=True)
    given = parser.parse_args()
    for name in given.parts or parts:
        for figures in parts[name](given.data):
            print(
                name, *(f"{key}: {value}" for key, value in figures.items()), sep="\n  ", flush=True
            )

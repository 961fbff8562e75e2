"""Small data sets and configs that the tests make for themselves."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from PIL import Image

from twotails.data.packed_file import open_packed, write_packed
from twotails.data.packing import Packing
from twotails.models.rows import Rows
from twotails.store.tables.data import ASSIGNMENTS
from twotails.store.tables.vectors import to_list_column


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
    write_packed(folder / "packed.parquet", Packing([inputs], kind, ids, ids[:0]))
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
    table = ASSIGNMENTS.read(folder / "assignments.parquet")
    return Rows.of(open_packed(folder / "packed.parquet"), table, torch.device(device))


def make_examples(count, classes=10):
    return pd.DataFrame(
        {
            "example_id": [f"e{number}" for number in range(count)],
            "label": [f"c{number % classes}" for number in range(count)],
            "true_label": None,
            "group": None,
            "subgroup": None,
            "cscore": np.random.default_rng(0).permutation(count) / count,
        }
    )


WORDS = {"good": ["fine", "great", "lovely", "superb"], "bad": ["awful", "dull", "poor", "weak"]}
FILLER = ["a", "the", "film", "plot", "cast", "is", "was", "very", "quite", "and", "it", "so"]


def reviews(count):
    rng = np.random.default_rng(0)
    labels = [list(WORDS)[number % 2] for number in range(count)]
    words = [
        [*rng.choice(WORDS[label], 3), *rng.choice(FILLER, rng.integers(2, 8))] for label in labels
    ]
    return pd.DataFrame({"text": [" ".join(rng.permutation(w)) for w in words], "label": labels})


def save_text_model(folder):
    """A BERT of random weights, small enough to make on the spot."""
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLER, *WORDS["good"], *WORDS["bad"]]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 256}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)


def save_image_model(folder, family="dinov2", seed=0):
    import transformers as hub

    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"image_size": 32, "patch_size": 8}
    stages = {"hidden_sizes": [16, 32], "depths": [1, 1]}
    torch.manual_seed(seed)
    model = {
        "dinov2": lambda: hub.Dinov2Model(hub.Dinov2Config(**sizes)),
        "vit": lambda: hub.ViTForImageClassification(hub.ViTConfig(intermediate_size=32, **sizes)),
        "clip": lambda: hub.CLIPVisionModel(hub.CLIPVisionConfig(intermediate_size=32, **sizes)),
        "convnext": lambda: hub.ConvNextModel(hub.ConvNextConfig(num_stages=2, **stages)),
        "resnet": lambda: hub.ResNetModel(hub.ResNetConfig(**stages)),
    }[family]()
    model.save_pretrained(folder)
    hub.ViTImageProcessor().save_pretrained(folder)
    return str(folder)


def write_image_folder(folder, count=120):
    images, labels = patterned_images(count, side=16)
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        file = folder / ["cat", "dög", "sea bird"][label] / f"{number}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(png(image))
    return folder


def blobs(sizes, *, spread=1.0, dimensions=24, seed=0):
    """One Gaussian cloud for each size, and the number of the cloud that each point is from."""
    centres = np.random.default_rng(0).normal(size=(len(sizes), dimensions))
    clouds = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed + 1).normal(size=(len(clouds), dimensions))
    return (centres[clouds] + spread * noise).astype(np.float32), clouds


def write_embeddings(path, features, labels, **columns):
    table = {"embedding": to_list_column(features), "label": [str(label) for label in labels]}
    pq.write_table(pa.table(table | columns), path)
    return path

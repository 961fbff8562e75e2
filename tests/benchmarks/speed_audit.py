"""Embedding image files, a whole audit of them, and the commands that should be instant."""

import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import torch
from cases import CIFAR10
from joblib import cpu_count
from PIL import Image
from speed_timing import median_ratio, race

from twotails.data.stratify import flip_labels

TWOTAILS = Path(sys.executable).with_name("twotails")


def write_images(folder, count):
    """A folder for each given label. `wrong.json` beside it names the files with a wrong one."""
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
    wrong = [f"{number}.png" for number in np.flatnonzero(truth != labels)]
    folder.with_name("wrong.json").write_text(json.dumps(wrong))


def our_embedding(files, device):
    from twotails.config.model import Model
    from twotails.models.devices import start_device
    from twotails.models.encoders import ImageEncoder

    encoder = ImageEncoder(
        "facebook/dinov2-small", Model(), start_device(device), torch.get_num_threads()
    )
    rows = [{"path": str(file)} for file in files]
    return lambda: np.concatenate([features for _, features in encoder.encode(rows)])


def plain_embedding(files, device):
    from speed_plain_audit import embed, load

    loaded = load(device)
    return lambda: embed(*loaded, files)


def compare_embedding(folder, count, device, rounds):
    given = sorted(folder.glob("images/*/*.png"))[:count], device
    contenders = {"ours": (our_embedding, *given), "plain": (plain_embedding, *given)}
    seconds, features = race(contenders, rounds)
    ours, plain = (each / np.linalg.norm(each, axis=1)[:, None] for each in features.values())
    return {
        "embed_vs_plain": median_ratio(seconds["plain"], seconds["ours"]),
        "embedded images a second": count / np.median(seconds["ours"]),
        "lowest cosine with the plain embedding": (ours * plain).sum(axis=1).min(),
    }


def _seconds(*command):
    threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(cpu_count()))
    began = time.perf_counter()
    done = subprocess.run(command, env=os.environ | threads, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - began


def _audit(folder, device):
    settings = ["--set", f"device={device}", "--set", f"cache_dir={folder / 'cache'}"]
    return TWOTAILS, "audit", folder / "images", "--out", folder / "audit", *settings


def compare_audits(folder, device):
    """Each from its command to its last file, with default settings and nothing embedded before."""
    from twotails.models.hub import load_image_processor, load_network

    for fetch in (load_network, load_image_processor):
        fetch("facebook/dinov2-small")
    script, flagged = Path(__file__).with_name("speed_plain_audit.py"), folder / "flagged.json"
    plain = _seconds(sys.executable, script, folder / "images", device, flagged)
    ours = _seconds(*_audit(folder, device))
    verdicts = pd.read_parquet(folder / "audit/results/audit/verdicts.parquet")
    our_list = verdicts.loc[verdicts["verdict"] == "mislabeled", "example_id"].str.split("/").str[1]
    wrong = set(json.loads((folder / "wrong.json").read_text()))

    def f1(names):
        return 2 * len(wrong & set(names)) / (len(wrong) + len(names))

    return {
        "audit_vs_cleanlab": plain / ours,
        "seconds for the audit": ours,
        "seconds with cleanlab": plain,
        "F1 of the audit": f1(our_list),
        "F1 of cleanlab": f1(json.loads(flagged.read_text())),
    }


def time_idle_commands(folder, device):
    commands = {"with nothing to do": _audit(folder, device), "for --help": (TWOTAILS, "--help")}
    return {
        f"seconds {name}": np.median([_seconds(*command) for _ in range(3)])
        for name, command in commands.items()
    }

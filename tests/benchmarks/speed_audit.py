"""Embedding image files, whole audits, the Python call, and the commands that should be instant."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from joblib import cpu_count
from speed_data import write_images
from speed_timing import median_ratio, race

TWOTAILS = Path(sys.executable).with_name("twotails")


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


def _audit(data, device):
    """Each data set has a cache of its own, so that nothing was embedded before."""
    settings = ["--set", f"device={device}", "--set", f"cache_dir={data.with_suffix('.cache')}"]
    return TWOTAILS, "audit", data, "--out", data.with_suffix(".audit"), *settings


def compare_audits(key, data, device):
    """Each from its command to its last file, with default settings."""
    from speed_plain_audit import BACKBONE, TEXT_BACKBONE

    from twotails.config.model import Model
    from twotails.models.encoders import ImageEncoder, TextEncoder

    encoder, name = (ImageEncoder, BACKBONE) if data.is_dir() else (TextEncoder, TEXT_BACKBONE)
    encoder(name, Model(), torch.device("cpu"), 1)  # Downloads it.
    script, flagged = Path(__file__).with_name("speed_plain_audit.py"), data.with_suffix(".json")
    plain = _seconds(sys.executable, script, data, device, flagged)
    ours = _seconds(*_audit(data, device))
    results = data.with_suffix(".audit") / "results/audit"
    verdicts = pd.read_parquet(results / "verdicts.parquet")
    their_list, their_embedding = json.loads(flagged.read_text())
    wrong = set(json.loads(data.with_suffix(".wrong.json").read_text()))
    began, ended = (results / name for name in ("inputs.parquet", "features.parquet"))
    our_embedding = ended.stat().st_mtime - began.stat().st_mtime

    def f1(ids):
        return 2 * len(wrong & set(ids)) / (len(wrong) + len(ids))

    figures = {
        "seconds": ours,
        "seconds of them embedding": our_embedding,
        "seconds with cleanlab": plain,
        "the same with our embedder": plain - their_embedding + our_embedding,
        "F1": f1(verdicts.loc[verdicts["verdict"] == "mislabeled", "example_id"]),
        "F1 of cleanlab": f1(their_list),
    }
    return {key: plain / ours} | {f"{key}: {name}": value for name, value in figures.items()}


def compare_calls(folder, count, device, rounds=3):
    """Each in a fresh process, with its imports."""
    import twotails

    write_images(images := folder / "embedded", count)
    result = twotails.audit(
        images, device=device, cache_dir=folder / "images.cache", progress=False
    )
    table = result.verdicts.merge(result.table("features"))
    np.savez(
        file := folder / "embedded.npz", np.stack(table["features"]), table["label"].astype(int)
    )
    script = Path(__file__).with_name("speed_call.py")
    ours, theirs = np.transpose(
        [
            [_seconds(sys.executable, script, tool, file) for tool in ("twotails", "datalab")]
            for _ in range(rounds)
        ]
    )
    return {
        "call_vs_datalab": median_ratio(theirs, ours),
        "seconds for the call": np.median(ours),
        "seconds with Datalab": np.median(theirs),
    }


def time_idle_commands(data, device):
    commands = {"with nothing to do": _audit(data, device), "for --help": (TWOTAILS, "--help")}
    return {
        f"seconds {name}": np.median([_seconds(*command) for _ in range(3)])
        for name, command in commands.items()
    }

"""Time and peak memory of every stage as the data grows.

envs/run python tests/benchmarks/scale.py --out DIR [--cases NAME...] [--epochs N]
"""

import argparse
import io
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from twotails.data.stratify import flip_labels
from twotails.store.tables.scores import VERDICTS
from twotails.store.tables.vectors import to_list_column

DIMENSIONS, LATENT_DIMENSIONS, SUBGROUPS, WRONG_SHARE = 384, 48, 5, 0.1
EMBEDDINGS = {"50k": (50_000, 10), "500k": (500_000, 10), "50k-1000-classes": (50_000, 1000)}
IMAGE_FILES, IMAGE_SIDE = 60_000, 128


def write_embeddings(path, rows, classes):
    """Overlapping subgroups near a space of few dimensions, as real embeddings are."""
    rng = np.random.default_rng(0)
    shape = classes, SUBGROUPS, LATENT_DIMENSIONS
    centres = 0.55 * (
        rng.normal(size=(classes, 1, LATENT_DIMENSIONS)) + 0.7 * rng.normal(size=shape)
    )
    lift = rng.normal(size=(LATENT_DIMENSIONS, DIMENSIONS)).astype(np.float32)
    truth = rng.permutation(rows) % classes
    latent = centres[truth, rng.integers(SUBGROUPS, size=rows)]
    features = (latent + rng.normal(size=latent.shape)).astype(np.float32) @ lift
    features += 3 * rng.standard_normal(features.shape, dtype=np.float32)
    labels = flip_labels(truth, WRONG_SHARE, rng)
    table = pa.table({"embedding": to_list_column(features), "label": labels, "truth": truth})
    pq.write_table(table, path, row_group_size=50_000, use_dictionary=False)


def write_image_files(folder):
    """Decoded, they would take 2.9 GB."""
    rng = np.random.default_rng(0)
    for number in range(IMAGE_FILES):
        encoded, file = io.BytesIO(), folder / f"class-{number % 10}/{number}.jpg"
        blots = Image.fromarray(rng.integers(256, size=(8, 8, 3), dtype=np.uint8))
        blots.resize((IMAGE_SIDE, IMAGE_SIDE), Image.Resampling.NEAREST).save(encoded, "JPEG")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(encoded.getvalue())


def watch(command):
    """The command's seconds, and each stage's CPU seconds and largest peak of resident memory.

    The kernel keeps each process's peak, so sampling misses only a job's last moment.
    """
    seen, began = {}, time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        root = psutil.Process(run.pid)
        while run.poll() is None:
            with suppress(psutil.Error):
                for process in [root, *root.children(recursive=True)]:
                    with suppress(psutil.Error, OSError, IndexError):
                        _look_at(process, seen)
            time.sleep(0.1)
    if run.returncode:
        sys.exit("The run failed.")
    stages = pd.DataFrame(seen.values(), columns=["stage", "cpu_seconds", "peak_mb"])
    totals = stages.groupby("stage", sort=False).agg({"cpu_seconds": "sum", "peak_mb": "max"})
    return time.monotonic() - began, totals


def _look_at(process, seen):
    status = Path(f"/proc/{process.pid}/status").read_text()
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    # A forked job has the server's command line, so it is known by the log that it holds open.
    links = [str(each.readlink()) for each in Path(f"/proc/{process.pid}/fd").iterdir()]
    stages = [Path(link.rpartition("/logs/")[2]).parts[0] for link in links if "/logs/" in link]
    stage = stages[0].removesuffix(".log") if stages else seen.get(process, ["(launchers)"])[0]
    seen[process] = stage, sum(process.cpu_times()[:2]), peak


def measure(case, folder, epochs):
    audit = [Path(sys.executable).with_name("twotails"), "audit", "--out", folder / "audit"]
    shutil.rmtree(folder / "audit", ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    if case == "image-files":
        if not (folder / "images").exists():
            write_image_files(folder / "images")
        flags = ["--model", "small_cnn", "--", "--until", "pack", "--quiet", "all"]
        return *watch([*audit, folder / "images", *flags]), ""
    if not (folder / "data.parquet").exists():
        write_embeddings(folder / "data.parquet", *EMBEDDINGS[case])
    flags = ["--truth-column", "truth", "--set", "seeds=1"]
    flags += [f"--set=split_{split}.epochs={epochs}" for split in "ab" if epochs]
    seconds, stages = watch([*audit, folder / "data.parquet", *flags])
    results = folder / "audit/results/audit"
    counts = pd.read_parquet(results / "tables/verdict_counts.parquet").set_index("verdict")
    flagged, found = counts.loc["mislabeled", ["examples", "truly_mislabeled"]]
    f1 = 2 * found / (flagged + counts["truly_mislabeled"].sum())
    rate = VERDICTS.notes(results / "verdicts.parquet")["noise_rate"]
    return seconds, stages, f", F1 {f1:.3f}, {rate:.1%} estimated wrong"


def main():
    cases = [*EMBEDDINGS, "image-files"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="needs about 8 GB")
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--epochs", type=int, help="of each split; the default is an audit's")
    arguments, times, of_stages = parser.parse_args(), {}, {}
    for case in arguments.cases:
        times[case], stages, quality = measure(case, arguments.out / case, arguments.epochs)
        peak, of_stages[case] = stages["peak_mb"], stages["cpu_seconds"]
        print(f"\n{case}: {times[case]:.0f} s, {peak.max():,.0f} MB in {peak.idxmax()}{quality}")
        print(stages.round(1).to_string(), flush=True)
    if times.keys() >= {"50k", "500k"}:
        print(f"\nTen times the rows took {times['500k'] / times['50k']:.1f} times as long.")
        growth = pd.DataFrame(of_stages)[["50k", "500k"]].dropna()
        growth["times"] = growth["500k"] / growth["50k"]
        print("CPU seconds, sampled ten times a second, so a short stage's ratio is rough:")
        print(growth[growth["50k"] > 0].sort_values("times").round(1).to_string())


if __name__ == "__main__":
    main()

"""An audit of made-up embeddings by the stages' own scripts, without a process for each."""

import inspect
import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from projects import ROOT
from twotails.config.experiment import StageSettings
from twotails.store.paths import Paths
from twotails.store.tables.scores import VERDICTS
from twotails.store.tables.vectors import to_list_column


@cache
def stage(name):
    return runpy.run_path(f"{ROOT}/workflow/scripts/{name}.py")["main"]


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


def audit(folder, path, data=None, **experiment):
    settings = StageSettings(data={"path": str(path), **(data or {})}, **experiment)
    paths = Paths(str(folder))
    files = {name: Path(file) for name, file in vars(paths).items()} | {"cache_dir": folder}
    del files["cscores"]
    if not settings.model.embeds:
        del files["features"], files["test_features"]

    def run(name, **flags):
        wanted = inspect.signature(stage(name)).parameters
        stage(name)(
            settings, **{key: value for key, value in (files | flags).items() if key in wanted}
        )

    def tables(run_name):
        names = ("dynamics", "epochs", "checkpoints", "representations", "held_out", "raw_vog")
        return {name: Path(paths.run_table(run_name, name)) for name in names}

    for name in [
        "ingest",
        *["embed"] * settings.model.embeds,
        "pack",
        "find_duplicates",
        "stratify",
    ]:
        run(name)
    a, b = ([tables(f"{split}{half}") for half in (0, 1)] for split in "ab")
    for half in (0, 1):
        run("train_split_a", seed=0, half=half, **a[half])
        run("finetune_split_b", **b[half] | {"checkpoints": a[half]["checkpoints"]})
        run("score_vog", **a[half])
    files |= {name: [run[name] for run in a] for name in ("representations", "held_out", "raw_vog")}
    files |= {"split_a": [run["dynamics"] for run in a], "split_b": [run["dynamics"] for run in b]}
    for name in (
        "rank_vog",
        "score_dynamics",
        "find_neighbours",
        "weigh_labels",
        "score_rarity",
        "diagnose",
    ):
        run(name)
    verdicts = VERDICTS.read(files["verdicts"])
    return SimpleNamespace(
        verdicts=verdicts,
        is_flagged=(verdicts["verdict"] == "mislabeled").to_numpy(),
        notes=VERDICTS.notes(files["verdicts"]),
        files=files,
        settings=settings,
    )


def audit_embeddings(folder, features, labels, *, columns=None, **settings):
    folder.mkdir(exist_ok=True)
    path = write_embeddings(folder / "data.parquet", features, labels, **(columns or {}))
    return audit(folder / "results", path, **settings)

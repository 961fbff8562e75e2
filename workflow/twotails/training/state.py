"""A run's progress, kept where Snakemake does not delete it, until the outputs are published."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from torch import Tensor

from twotails.config.base import Settings
from twotails.files import atomic, hash_file, hash_text, remove
from twotails.models.checkpoints import save_tensors
from twotails.progress import log
from twotails.tables.runs import CHECKPOINTS
from twotails.tables.table import Notes, Table

History = list[dict[str, float]]
Parts = dict[str, dict[str, Tensor]]


class RunState:
    """An epoch's pieces are written first and `save` comes last, so a kill loses one epoch."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.latest = folder / "latest.safetensors"

    def piece(self, table: Table, epoch: int) -> Path:
        return self.folder / f"{table.name}-{epoch:03}.parquet"

    def checkpoint(self, epoch: int) -> Path:
        return self.folder / f"epoch-{epoch:03}.safetensors"

    def save(self, parts: Parts, history: History) -> None:
        tensors = {f"{part}/{key}": value for part in parts for key, value in parts[part].items()}
        save_tensors(self.latest, tensors, {"history": json.dumps(history)})

    def load(self) -> tuple[Parts, History]:
        parts: Parts = defaultdict(dict)
        if not self.latest.exists():
            return parts, []
        try:
            with safe_open(self.latest, "pt") as file:
                for name in file.keys():  # noqa: SIM118 (not a dict)
                    part, _, key = name.partition("/")
                    parts[part][key] = file.get_tensor(name).clone()
                return parts, json.loads(file.metadata()["history"])
        except SafetensorError:
            log.warning("%s is damaged, so this run starts again", self.latest)
            return parts, []

    def publish_table(self, table: Table, path: Path, epochs: int, notes: Notes) -> None:
        with table.appending(path, notes) as append:
            for epoch in range(1, epochs + 1):
                append(table.read_arrow(self.piece(table, epoch)))

    def publish_checkpoints(self, manifest: Path, epochs: list[int], notes: Notes) -> None:
        """The weights go into the folder that is named as the manifest is."""
        folder = manifest.with_suffix("")
        files = [self.checkpoint(epoch) for epoch in epochs]
        with atomic(folder) as draft:
            draft.mkdir()
            for file in files:
                try:
                    os.link(file, draft / file.name)
                except OSError:
                    shutil.copyfile(file, draft / file.name)
        listing = {
            "epoch": epochs,
            "file": [f"{folder.name}/{file.name}" for file in files],
            "sha256": [hash_file(file) for file in files],
        }
        CHECKPOINTS.write(manifest, listing, notes)


@contextmanager
def resumable(
    run_folder: Path, settings: Settings, notes: Notes, files: list[Path]
) -> Iterator[RunState]:
    """Lock the run and yield its state, which only the same settings and input files resume."""
    identity = [settings.model_dump(mode="json"), notes, *map(hash_file, files)]
    fingerprint = hash_text(json.dumps(identity, sort_keys=True))[:16]
    state = RunState(run_folder / f".state-{fingerprint}")
    run_folder.mkdir(parents=True, exist_ok=True)
    # Killing Snakemake leaves its jobs running, so its own lock is not enough.
    lock = FileLock(run_folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("waiting for another process that is training in %s", run_folder)
        lock.acquire()
    try:
        for leftover in [*run_folder.glob(".state-*"), *run_folder.glob(".draft-*")]:
            if leftover != state.folder:
                remove(leftover)
        yield state
        remove(state.folder)
    finally:
        lock.release()

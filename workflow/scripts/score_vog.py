"""Score one shard of a run's training rows by Variance of Gradients, from its checkpoints."""

from pathlib import Path

import numpy as np

from twotails.config.experiment import StageSettings
from twotails.config.scores import Target
from twotails.dynamics.vog_checkpoints import definition, reuse, score_checkpoints
from twotails.errors import UserError
from twotails.models.build import build_model
from twotails.models.checkpoints import Manifest
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.pipeline.stage import run_stage
from twotails.progress import log
from twotails.store.tables.runs import RAW_VOG


def main(
    settings: StageSettings,
    *,
    packed: Path,
    assignments: Path,
    checkpoints: Path,
    raw_vog: Path,
    target: Target = "loss",
    shard: int = 0,
    rolling_vog: Path | None = None,
) -> None:
    vog = settings.vog.model_copy(update={"target": target})
    if not 0 <= shard < vog.shards:
        raise UserError(f"there is no shard {shard}: `vog.shards` is {vog.shards}.")
    manifest = Manifest(checkpoints)
    rows = Rows.load(packed, assignments, start_device(settings.device))
    rows = rows.half(manifest.notes["half"])
    rows = rows.take(np.array_split(np.arange(len(rows)), vog.shards)[shard])

    scores = reuse(rolling_vog, manifest, rows, vog) if rolling_vog else None
    if scores is None:
        scores = score_checkpoints(build_model(settings.model, rows, seed=0), manifest, rows, vog)
    else:
        log.debug("reused the scores of the rolling run")
    with RAW_VOG.appending(raw_vog, manifest.notes | definition(vog)) as append:
        for piece in scores:
            append(piece)


if __name__ == "__main__":
    run_stage(main)

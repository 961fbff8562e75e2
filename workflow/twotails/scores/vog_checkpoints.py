"""VoG over a run's saved checkpoints, in bounded memory."""

from math import ceil, prod
from pathlib import Path

import numpy as np
import pandas as pd
from torch import nn

from twotails.config.scores import Vog
from twotails.models.checkpoints import Manifest
from twotails.models.rows import Rows
from twotails.progress import Progress
from twotails.scores.vog import GradientSpread, update_vog
from twotails.tables.runs import RAW_VOG

VALUES_AT_ONCE = 2**26


def score_checkpoints(
    model: nn.Module, manifest: Manifest, rows: Rows, settings: Vog
) -> pd.DataFrame:
    """Rows of the raw VoG table: each row's score as it stood at each checkpoint."""
    values_per_token = getattr(model, "width", 1) if rows.inputs.packed.kind == "tokens" else 1
    values_per_row = prod(rows.inputs.shape) * values_per_token * (settings.window or 2)
    chunk_count = max(1, ceil(len(rows) * values_per_row / VALUES_AT_ONCE))
    chunks = np.array_split(np.arange(len(rows)), chunk_count)
    progress = Progress("gradients", len(rows) * len(manifest.epochs))
    scores = np.empty((len(manifest.epochs), len(rows)), dtype=np.float32)
    for chunk in filter(len, chunks):
        spread = GradientSpread(settings.window)
        for index, epoch in enumerate(manifest.epochs):
            manifest.load_into(model, epoch)
            scores[index, chunk] = update_vog(spread, model, rows.take(chunk), settings)
            progress.advance(len(chunk))
    return pd.DataFrame(
        {
            "epoch": np.repeat(manifest.epochs, len(rows)),
            "row_id": np.tile(rows.row_ids, len(manifest.epochs)),
            "raw_vog": scores.ravel(),
        }
    )


def definition(settings: Vog) -> dict:
    """The settings that two tables of raw VoG must share for one to stand in for the other."""
    return settings.model_dump(include={"target", "label", "window"})


def reuse(rolling_vog: Path, manifest: Manifest, rows: Rows, settings: Vog) -> pd.DataFrame | None:
    """What a rolling run computed, if it is just what the checkpoints would give."""
    scores = RAW_VOG.read(rolling_vog)
    has_same_epochs = scores["epoch"].unique().tolist() == manifest.epochs
    if has_same_epochs and RAW_VOG.notes(rolling_vog) == definition(settings):
        return scores[scores["row_id"].isin(rows.row_ids)]
    return None

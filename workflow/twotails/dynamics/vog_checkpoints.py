"""VoG over a run's saved checkpoints, in bounded memory."""

from collections.abc import Iterator
from math import ceil, prod
from pathlib import Path

import numpy as np
import pandas as pd
from torch import nn

from twotails.config.scores import Vog
from twotails.dynamics.vog import GradientSpread, update_vog
from twotails.models.checkpoints import Manifest
from twotails.models.rows import Rows
from twotails.progress import Progress
from twotails.store.tables.runs import RAW_VOG

VALUES_AT_ONCE = 2**26


def score_checkpoints(
    model: nn.Module, manifest: Manifest, rows: Rows, settings: Vog
) -> Iterator[pd.DataFrame]:
    """Pieces of the raw VoG table: each row's score as it stood at each checkpoint."""
    values_per_token = getattr(model, "width", 1) if rows.inputs.packed.kind == "tokens" else 1
    values_per_row = prod(rows.inputs.shape) * values_per_token * (settings.window or 2)
    chunk_count = max(1, ceil(len(rows) * values_per_row / VALUES_AT_ONCE))
    chunks = np.array_split(np.arange(len(rows)), chunk_count)
    progress = Progress("gradients", len(rows) * len(manifest.epochs))
    for chunk in filter(len, chunks):
        spread, some = GradientSpread(settings.window), rows.take(chunk)
        for epoch in manifest.epochs:
            manifest.load_into(model, epoch)
            scores = update_vog(spread, model, some, settings)
            yield pd.DataFrame({"epoch": epoch, "row_id": some.row_ids, "raw_vog": scores})
            progress.advance(len(chunk))


def definition(settings: Vog) -> dict:
    """The settings that two tables of raw VoG must share for one to stand in for the other."""
    return settings.model_dump(include={"target", "label", "window"})


def reuse(
    rolling_vog: Path, manifest: Manifest, rows: Rows, settings: Vog
) -> Iterator[pd.DataFrame] | None:
    """What a rolling run computed, if it is just what the checkpoints would give."""
    epochs = [piece["epoch"].iloc[0] for piece in RAW_VOG.pieces(rolling_vog)]
    if epochs == manifest.epochs and RAW_VOG.notes(rolling_vog) == definition(settings):
        return (piece[piece["row_id"].isin(rows.row_ids)] for piece in RAW_VOG.pieces(rolling_vog))
    return None

"""Train on one half until it is fitted, recording every row after each epoch."""

from pathlib import Path
from typing import Literal

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.models.build import build_model
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.pipeline.stage import run_stage
from twotails.store.tables.runs import DYNAMICS, EPOCHS, HELD_OUT, REPRESENTATIONS
from twotails.store.tables.vectors import to_list_column
from twotails.training.observers import represent
from twotails.training.second_split import fit_notes, phase_trainer
from twotails.training.state import resumable


def main(
    settings: StageSettings,
    *,
    seed: int,
    half: Literal[0, 1],
    packed: Path,
    assignments: Path,
    dynamics: Path,
    epochs: Path,
    checkpoints: Path,
    representations: Path,
    held_out: Path,
) -> None:
    rows = Rows.load(packed, assignments, start_device(settings.device))
    model = build_model(settings.model, rows, seed=seed)
    notes = {"run": "split_a", "seed": seed, "half": half}
    with resumable(dynamics.parent, settings, notes, [packed, assignments]) as run:
        trainer, recorder = phase_trainer(
            model,
            rows,
            settings.split_a,
            run,
            section="split_a",
            seed=seed,
            trained_half=half,
            checkpoint_every=settings.checkpoints.every,
        )
        history = trainer.train()
        features = {"row_id": rows.row_ids[:0], "features": []}
        # Embeddings are a feature space already.
        if rows.inputs.packed.kind != "features":
            matrix = represent(model, rows, settings.split_a.batch_size)
            features = {"row_id": rows.row_ids, "features": to_list_column(matrix)}

        notes |= fit_notes(history, settings.split_a)
        run.publish_checkpoints(checkpoints, trainer.kept_epochs(history), notes)
        run.publish_table(DYNAMICS, dynamics, len(history), notes)
        REPRESENTATIONS.write(representations, features, notes)
        HELD_OUT.write(held_out, recorder.held_out(), notes)
        EPOCHS.write(epochs, pd.DataFrame(history), notes)


if __name__ == "__main__":
    run_stage(main)

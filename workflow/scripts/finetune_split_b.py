"""Fine-tune a split-A network on the other half, recording what it forgets."""

from pathlib import Path

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.models.build import build_model
from twotails.models.checkpoints import Manifest
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.pipeline.stage import run_stage
from twotails.store.tables.runs import DYNAMICS, EPOCHS
from twotails.training.second_split import fit_notes, phase_trainer
from twotails.training.state import resumable


def main(
    settings: StageSettings,
    *,
    packed: Path,
    assignments: Path,
    checkpoints: Path,
    dynamics: Path,
    epochs: Path,
) -> None:
    rows = Rows.load(packed, assignments, start_device(settings.device))
    split_a = Manifest(checkpoints)
    seed, half = split_a.notes["seed"], split_a.notes["half"]
    model = build_model(settings.model, rows, seed=seed)
    split_a.load_into(model, split_a.epochs[-1])
    notes = {"run": "split_b", "seed": seed, "half": half}
    with resumable(dynamics.parent, settings, notes, [packed, assignments, checkpoints]) as run:
        trainer, _ = phase_trainer(
            model, rows, settings.split_b, run, section="split_b", seed=seed, trained_half=1 - half
        )
        history = trainer.train()

        notes |= fit_notes(history, settings.split_b)
        run.publish_table(DYNAMICS, dynamics, len(history), notes)
        EPOCHS.write(epochs, pd.DataFrame(history), notes)


if __name__ == "__main__":
    run_stage(main)

"""Train on all rows under one augmentation policy."""

from pathlib import Path

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.config.training import Policy
from twotails.dynamics.vog_checkpoints import definition
from twotails.models.build import build_model
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.pipeline.stage import run_stage
from twotails.store.tables.runs import EPOCHS, RAW_VOG, TEST_PREDICTIONS
from twotails.training.observers import predict
from twotails.training.policies import build_policy
from twotails.training.state import resumable
from twotails.training.trainer import Trainer


def main(
    settings: StageSettings,
    *,
    seed: int,
    policy: Policy,
    packed: Path,
    assignments: Path,
    epochs: Path,
    checkpoints: Path,
    rolling_vog: Path,
    test_predictions: Path,
) -> None:
    rows = Rows.load(packed, assignments, start_device(settings.device))
    model = build_model(settings.model, rows, seed=seed)
    notes = {"run": policy, "seed": seed, "half": None}
    with resumable(epochs.parent, settings, notes, [packed, assignments]) as run:
        trainer = Trainer(
            model,
            rows,
            settings.augmented,
            "augmented",
            seed,
            run,
            build_policy(policy, rows, settings.augmented, settings.vog, run),
            checkpoint_every=settings.checkpoints.every,
        )
        history = trainer.train()
        predictions = {
            "example_id": rows.inputs.packed.test["example_id"],
            "predicted_label": predict(model, rows.test_rows(), settings.augmented.batch_size),
        }

        run.publish_checkpoints(checkpoints, trainer.kept_epochs(history), notes)
        scored_epochs = len(history) if policy == "rolling" else 0
        run.publish_table(RAW_VOG, rolling_vog, scored_epochs, definition(settings.vog))
        TEST_PREDICTIONS.write(test_predictions, predictions, notes)
        EPOCHS.write(epochs, pd.DataFrame(history), notes)


if __name__ == "__main__":
    run_stage(main)

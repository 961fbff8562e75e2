"""Train afresh on versions of the data, and predict the test set."""

import pandas as pd

from twotails.config.experiment import Experiment
from twotails.models.build import build_model
from twotails.models.rows import Rows
from twotails.training.observers import predict
from twotails.training.policies import NoAugmentation
from twotails.training.run import Run
from twotails.training.second_split import phase_trainer
from twotails.training.trainer import Trainer


def retrain(
    rows: Rows, variants: dict[str, pd.DataFrame], settings: Experiment, run: Run, *, seed: int
) -> pd.DataFrame:
    """Rows of the retrained table. All variants of a seed start from the same weights."""
    test_ids, predictions = rows.inputs.packed.test["example_id"], []
    for name, table in variants.items():
        version, state = rows.assigned(table), run.within(name)
        model = build_model(settings.model, version, seed=seed)
        if settings.retrain.like_split_a:
            trainer, _ = phase_trainer(
                model,
                version,
                settings.split_a,
                state,
                section="split_a",
                seed=seed,
                trained_half=0,
                checkpoint_every=None,
            )
        else:
            policy = NoAugmentation(version)
            trainer = Trainer(model, version, settings.retrain, "retrain", seed, state, policy)
        trainer.train()
        labels = predict(model, rows.test_rows(), settings.retrain.batch_size)
        piece = {"variant": name, "rows": len(trainer.rows), "example_id": test_ids}
        predictions.append(pd.DataFrame(piece | {"predicted_label": labels}))
    return pd.concat(predictions).assign(seed=seed)

"""One phase of second-split training: fit one half while recording the dynamics of both."""

from torch import nn

from twotails.config.training import Phase
from twotails.models.rows import Rows
from twotails.store.tables.table import Notes
from twotails.training.observers import DynamicsRecorder
from twotails.training.policies import NoAugmentation
from twotails.training.state import History, RunState
from twotails.training.trainer import Trainer


def phase_trainer(
    model: nn.Module,
    rows: Rows,
    settings: Phase,
    run: RunState,
    *,
    section: str,
    seed: int,
    trained_half: int,
    checkpoint_every: int | None = None,
) -> tuple[Trainer, DynamicsRecorder]:
    half = rows.half(trained_half)
    is_light = rows.inputs.packed.kind == "features"
    batch_size = settings.batch_size * (8 if is_light else 2)
    recorder = DynamicsRecorder(rows, run, trained_half=trained_half, batch_size=batch_size)
    trainer = Trainer(
        model,
        half,
        settings,
        section,
        seed,
        run,
        NoAugmentation(half),
        [recorder],
        checkpoint_every,
    )
    return trainer, recorder


def fit_notes(history: History, settings: Phase) -> Notes:
    accuracy = history[-1]["accuracy"]
    return {"accuracy": accuracy, "is_fitted": accuracy >= settings.fitted_accuracy}

"""As training begins, say how much disk the checkpoints will take, and stop if it is not there."""

from pathlib import Path

import torch

from twotails.config.experiment import StageSettings
from twotails.models.build import build_model
from twotails.models.rows import Rows
from twotails.pipeline.stage import run_stage
from twotails.progress import log
from twotails.store.files import write_text
from twotails.training.disk import require_room, weight_bytes_of


def main(
    settings: StageSettings, *, packed: Path, assignments: Path, others: list[Path], forecast: Path
) -> None:
    model = build_model(settings.model, Rows.load(packed, assignments, torch.device("cpu")), seed=0)
    line = require_room(settings, weight_bytes_of(model), forecast.parent, others)
    log.info("%s", line)
    write_text(forecast, line + "\n")


if __name__ == "__main__":
    run_stage(main)

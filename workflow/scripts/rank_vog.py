"""Join the shards of raw VoG, z-score them within classes, and rank them."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.dynamics.vog_ranks import normalise_runs
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS
from twotails.store.tables.scores import VOG


def main(settings: StageSettings, *, assignments: Path, raw_vog: list[Path], vog: Path) -> None:
    rows = ASSIGNMENTS.read(assignments)
    with VOG.appending(vog) as append:
        for piece in normalise_runs(raw_vog, rows):
            append(piece)


if __name__ == "__main__":
    run_stage(main)

"""Train without the earliest forgotten, the latest learnt or random examples, and test."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.errors import UserError
from twotails.evaluation.variants import remove_by_each_score
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS
from twotails.store.tables.runs import RETRAINED
from twotails.store.tables.scores import SCORES
from twotails.training.retraining import retrain
from twotails.training.state import resumable


def main(
    settings: StageSettings,
    *,
    seed: int,
    count: int,
    packed: Path,
    assignments: Path,
    scores: Path,
    retrained: Path,
) -> None:
    rows = Rows.load(packed, assignments, start_device(settings.device))
    if len(rows.test_rows()) == 0:
        raise UserError("removal is measured on a test set. Set `data.test` or `data.test_share`.")
    variants = remove_by_each_score(
        ASSIGNMENTS.read(assignments), SCORES.read(scores), count=count, seed=seed
    )
    notes = {"seed": seed, "count": count}
    with resumable(retrained.parent, settings, notes, [packed, assignments, scores]) as run:
        RETRAINED.write(retrained, retrain(rows, variants, settings, run, seed=seed), notes)


if __name__ == "__main__":
    run_stage(main)

"""Measure each augmentation policy: its test accuracy, and how its VoG parts the strata."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.evaluation import measures
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS, EXAMPLES, TRUTH
from twotails.store.tables.evaluation import ACCURACY, SEPARATION


def main(
    settings: StageSettings,
    *,
    truth: Path,
    test_examples: Path,
    assignments: Path,
    vog: Path,
    test_predictions: list[Path],
    accuracy: Path,
    separation: Path,
) -> None:
    ACCURACY.write(accuracy, measures.accuracy(test_predictions, EXAMPLES.read(test_examples)))
    ranks = measures.vog_by_stratum(vog, ASSIGNMENTS.read(assignments), TRUTH.read(truth))
    SEPARATION.write(separation, measures.separation(ranks))


if __name__ == "__main__":
    run_stage(main)

"""Measure each augmentation policy: its test accuracy, and how its VoG parts the strata."""

from twotails.config.experiment import StageSettings
from twotails.evaluation import measures
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(
    settings: StageSettings,
    *,
    truth: InFile,
    test_examples: InFile,
    assignments: InFile,
    vog: InFile,
    accuracy: InFile,
    separation: InFile,
    test_predictions: list[InFile] | None = None,
) -> None:
    accuracy.write(measures.accuracy(test_predictions or [], test_examples.read()))
    ranks = measures.vog_by_stratum(vog, assignments.read(), truth.read())
    separation.write(measures.separation(ranks))


if __name__ == "__main__":
    run_stage(main)

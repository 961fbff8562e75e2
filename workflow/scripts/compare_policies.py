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
    fitted: list[InFile] | None = None,
) -> None:
    tested = measures.accuracy(test_predictions or [], test_examples.read())
    memorised = measures.memorised(fitted or [], assignments.read(), truth.read())
    accuracy.write(tested.join(memorised.set_index(["policy", "seed"]), on=["policy", "seed"]))
    ranks = measures.vog_by_stratum(vog, assignments.read(), truth.read())
    separation.write(measures.separation(ranks))


if __name__ == "__main__":
    run_stage(main)

"""Learning time, forgetting time and the other scores of the recorded curves."""

from twotails.config.experiment import StageSettings
from twotails.dynamics.scores import score_examples
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(
    settings: StageSettings,
    *,
    assignments: InFile,
    split_a: list[InFile],
    split_b: list[InFile],
    scores: InFile,
) -> None:
    scores.copy_from(score_examples(assignments.read(), split_a, split_b))


if __name__ == "__main__":
    run_stage(main)

"""Learning time, forgetting time and the other scores of the recorded curves."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.dynamics.scores import score_examples
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS
from twotails.store.tables.runs import DYNAMICS
from twotails.store.tables.scores import SCORES


def main(
    settings: StageSettings,
    *,
    assignments: Path,
    split_a: list[Path],
    split_b: list[Path],
    scores: Path,
) -> None:
    table = score_examples(ASSIGNMENTS.read(assignments), split_a, split_b)
    fits = [DYNAMICS.notes(path) for path in sorted(split_a)]
    SCORES.write(scores, table, {"split_a": fits})


if __name__ == "__main__":
    run_stage(main)

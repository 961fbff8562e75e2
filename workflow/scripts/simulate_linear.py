"""Train the second-split paper's linear model on made-up groups, and record what it forgets."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.progress import Progress
from twotails.stage import run_stage
from twotails.studies.linear_model import simulate
from twotails.tables.studies import SIMULATION


def main(settings: StageSettings, *, simulation: Path) -> None:
    linear = settings.study.linear
    progress = Progress("repeat", linear.repeats)
    with SIMULATION.appending(simulation) as append:
        for repeat in range(linear.repeats):
            append(simulate(linear, repeat))
            progress.advance()


if __name__ == "__main__":
    run_stage(main)

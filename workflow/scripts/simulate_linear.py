"""Train the second-split paper's linear model on made-up groups, and record what it forgets."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.progress import Progress
from twotails.store.tables.studies import SIMULATION
from twotails.studies.linear_model import simulate


def main(settings: StageSettings, *, simulation: Path) -> None:
    linear = settings.study.linear
    progress = Progress("repeat", linear.repeats)
    with SIMULATION.appending(simulation) as append:
        for repeat in range(linear.repeats):
            append(simulate(linear, repeat))
            progress.advance()


if __name__ == "__main__":
    run_stage(main)

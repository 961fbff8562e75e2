"""Find each example's nearest neighbours."""

from pathlib import Path

import pandas as pd

from twotails.checks.neighbour_table import write_neighbours
from twotails.checks.spaces import open_spaces
from twotails.config.experiment import StageSettings
from twotails.data.neighbours import nearest
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS

NEIGHBOUR_COUNT = 30


def main(
    settings: StageSettings,
    *,
    assignments: Path,
    packed: Path,
    representations: list[Path],
    neighbours: Path,
) -> None:
    examples = ASSIGNMENTS.read(assignments).drop_duplicates("example_id")
    pairs = pd.concat(
        nearest(space.features, examples["unit"].to_numpy(), space.unseen, count=NEIGHBOUR_COUNT)
        for space in open_spaces(examples, packed, representations)
    )
    write_neighbours(neighbours, pairs, examples["example_id"])


if __name__ == "__main__":
    run_stage(main)

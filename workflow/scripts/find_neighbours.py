"""Find each example's nearest neighbours."""

from pathlib import Path

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.data.neighbours import nearest
from twotails.scores.spaces import open_spaces
from twotails.stage import run_stage
from twotails.tables.data import ASSIGNMENTS
from twotails.tables.scores import NEIGHBOURS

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
    units, ids = examples["unit"].to_numpy(), examples["example_id"].array
    pairs = pd.concat(
        nearest(space.features, units, space.unseen, count=NEIGHBOUR_COUNT)
        for space in open_spaces(examples, packed, representations)
    ).sort_values(["query", "rank"])
    named = pairs.assign(
        example_id=ids[pairs["query"].to_numpy()], neighbour_id=ids[pairs["neighbour"].to_numpy()]
    )
    NEIGHBOURS.write(neighbours, named)


if __name__ == "__main__":
    run_stage(main)

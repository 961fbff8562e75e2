"""How rare each example is within its class."""

from pathlib import Path

from twotails.checks.rarity import score_rarity
from twotails.checks.spaces import open_spaces
from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS
from twotails.store.tables.scores import POSTERIORS, RARITY


def main(
    settings: StageSettings,
    *,
    assignments: Path,
    packed: Path,
    neighbours: Path,
    posteriors: Path,
    representations: list[Path],
    rarity: Path,
) -> None:
    rows = ASSIGNMENTS.read(assignments).drop_duplicates("example_id")
    examples = rows.merge(POSTERIORS.read(posteriors), on="example_id", validate="1:1")
    spaces = open_spaces(examples, packed, representations)
    scores = score_rarity(examples, neighbours, spaces)
    RARITY.write(rarity, examples.assign(rarity=scores))


if __name__ == "__main__":
    run_stage(main)

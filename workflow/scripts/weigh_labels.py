"""The probability that each label is wrong, and the share of all labels that is."""

from pathlib import Path

from twotails.checks.labels.label_quality import weigh_labels
from twotails.checks.labels.sources import gather_evidence
from twotails.checks.spaces import open_spaces
from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS
from twotails.store.tables.scores import CONFUSIONS, POSTERIORS, SCORES


def main(
    settings: StageSettings,
    *,
    assignments: Path,
    packed: Path,
    scores: Path,
    neighbours: Path,
    representations: list[Path],
    held_out: list[Path],
    posteriors: Path,
    confusions: Path,
) -> None:
    # One row of each example: its copies would only repeat its label.
    rows = ASSIGNMENTS.read(assignments).drop_duplicates("example_id")
    examples = rows.merge(SCORES.read(scores), on="example_id", validate="1:1")
    spaces = open_spaces(examples, packed, representations)
    evidence = gather_evidence(examples, spaces, neighbours, held_out)
    del spaces
    table, pairs, notes = weigh_labels(examples, evidence)
    POSTERIORS.write(posteriors, table, notes)
    CONFUSIONS.write(confusions, pairs)


if __name__ == "__main__":
    run_stage(main)

"""Give each example a verdict."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.scores.verdicts import diagnose
from twotails.scores.vog_ranks import final_vog
from twotails.scores.warnings import warn_of_thin_evidence
from twotails.stage import run_stage
from twotails.tables.data import ASSIGNMENTS
from twotails.tables.scores import NEIGHBOURS, SCORES, VERDICTS, VOG


def main(
    settings: StageSettings,
    *,
    assignments: Path,
    scores: Path,
    vog: Path,
    neighbours: Path,
    verdicts: Path,
) -> None:
    rows = ASSIGNMENTS.read(assignments)
    finals = final_vog(VOG.read(vog), rows)
    split_a_vog = finals[(finals["run"] == "split_a") & (finals["target"] == settings.vog.target)]
    examples = (
        rows.drop_duplicates("example_id")
        .merge(SCORES.read(scores), on="example_id", validate="1:1")
        .merge(split_a_vog[["example_id", "vog"]], on="example_id", validate="1:1")
    )
    table = diagnose(examples, NEIGHBOURS.read(neighbours), settings.verdicts)
    warnings = warn_of_thin_evidence(table, SCORES.notes(scores)["split_a"])
    VERDICTS.write(verdicts, table, {"warnings": warnings})


if __name__ == "__main__":
    run_stage(main)

"""Give each example a verdict in view of any decisions, and run the checks that build on those."""

from pathlib import Path
from typing import Annotated

from twotails.checks.registry import given_by, read_by
from twotails.config.experiment import StageSettings
from twotails.pipeline.check_stage import check_stage
from twotails.pipeline.stage import run_stage
from twotails.report.spot_check_file import questions, write_questions
from twotails.review.applying import gather_decisions
from twotails.store.shelf import Shelf

run_its_checks = check_stage("diagnose")


def main(
    settings: StageSettings,
    *,
    shelf: Annotated[Shelf, read_by("diagnose")],
    outputs: Annotated[Shelf, given_by("diagnose")],
    spot_check_file: Path | None = None,
) -> None:
    if files := [Path(file).expanduser() for file in settings.decisions]:
        shelf.put(decisions=gather_decisions(files, shelf))
    run_its_checks(settings, shelf=shelf, outputs=outputs)
    if spot_check_file:
        write_questions(questions(shelf), spot_check_file)


if __name__ == "__main__":
    run_stage(main)

"""Write each evaluation table as Markdown beside it, and a summary in plain words."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.files import write_text
from twotails.report.markdown import to_markdown
from twotails.report.summary import summarise
from twotails.stage import run_stage
from twotails.tables.data import EXAMPLES, SKIPPED
from twotails.tables.evaluation import ACCURACY, DETECTION, SEPARATION, VERDICT_COUNTS
from twotails.tables.scores import VERDICTS


def main(
    settings: StageSettings,
    *,
    examples: Path,
    skipped: Path,
    verdicts: Path,
    detection: Path,
    verdict_counts: Path,
    accuracy: Path,
    separation: Path,
    summary: Path,
) -> None:
    files = [
        (DETECTION, detection),
        (VERDICT_COUNTS, verdict_counts),
        (ACCURACY, accuracy),
        (SEPARATION, separation),
    ]
    tables = {kind.name: kind.read(path) for kind, path in files}
    for kind, path in files:
        write_text(path.with_suffix(".md"), to_markdown(tables[kind.name]))
    text = summarise(
        settings.name,
        tables,
        findings=VERDICTS.notes(verdicts),
        reading=EXAMPLES.notes(examples),
        skipped=SKIPPED.count(skipped),
        folder=summary.parent,
    )
    write_text(summary, text)


if __name__ == "__main__":
    run_stage(main)

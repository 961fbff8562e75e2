"""Say what was found in the data, and roughly how long the rest will take."""

from pathlib import Path

from joblib import cpu_count

from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.progress import log
from twotails.report.description import describe_data
from twotails.report.estimate import estimate_time
from twotails.store.files import write_text
from twotails.store.stored import InFile


def main(
    settings: StageSettings,
    *,
    examples: InFile,
    test_inputs: InFile,
    skipped: InFile,
    description: Path,
) -> None:
    labels, reading = examples.read(["label"])["label"], examples.notes
    lines = describe_data(labels, skipped.read(), reading)
    write_text(description, "\n".join(lines) + "\n")
    sizes = {"examples": len(labels), "tests": len(test_inputs), "cores": cpu_count()}
    for line in [*lines, estimate_time(settings, kind=reading["kind"], **sizes)]:
        log.info("%s", line)


if __name__ == "__main__":
    run_stage(main)

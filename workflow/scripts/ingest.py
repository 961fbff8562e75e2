"""Read the data into a table of labels and a table of inputs without labels."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.data.ingest import read_dataset
from twotails.pipeline.stage import run_stage
from twotails.pipeline.stamps import record_linked_files
from twotails.store.tables.data import EXAMPLES, SKIPPED


def main(
    settings: StageSettings,
    *,
    examples: Path,
    inputs: Path,
    test_examples: Path,
    test_inputs: Path,
    skipped: Path,
    linked_files: Path | None = None,
) -> None:
    data_dir = Path(settings.data_dir) if settings.data_dir else None
    dataset = read_dataset(settings.data, inputs=inputs, test_inputs=test_inputs, data_dir=data_dir)
    notes = {"kind": dataset.kind, "layout": dataset.layout, "warnings": dataset.warnings}
    EXAMPLES.write(examples, dataset.examples, notes)
    EXAMPLES.write(test_examples, dataset.test_examples)
    SKIPPED.write(skipped, dataset.skipped)
    if linked_files:
        record_linked_files(linked_files, dataset.linked_files)


if __name__ == "__main__":
    run_stage(main)

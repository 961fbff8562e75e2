"""Find exact and near duplicates, so that none is trained on while its twin is judged."""

from pathlib import Path

from twotails.checks.duplicates import find_duplicates
from twotails.config.experiment import StageSettings
from twotails.data.packed_file import open_packed
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(settings: StageSettings, *, inputs: InFile, packed: Path, duplicates: InFile) -> None:
    duplicates.copy_from(find_duplicates(inputs, open_packed(packed)))


if __name__ == "__main__":
    run_stage(main)

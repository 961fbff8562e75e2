"""Find exact and near duplicates, so that none is trained on while its twin is judged."""

from pathlib import Path

from twotails.checks.duplicates import find_duplicates
from twotails.config.experiment import StageSettings
from twotails.data.packing import Packed
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import DUPLICATES, INPUTS


def main(settings: StageSettings, *, inputs: Path, packed: Path, duplicates: Path) -> None:
    hashes = INPUTS.read(inputs, ["example_id", "content_hash"])
    DUPLICATES.write(duplicates, find_duplicates(hashes, Packed.open(packed)))


if __name__ == "__main__":
    run_stage(main)

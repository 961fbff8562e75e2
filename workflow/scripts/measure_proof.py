"""Measure the retrained models on the test set, and say whether cleaning helped."""

from pathlib import Path

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.evaluation.proof import conclude, measure_proof
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import EXAMPLES
from twotails.store.tables.evaluation import PROOF
from twotails.store.tables.runs import RETRAINED


def main(
    settings: StageSettings, *, test_examples: Path, retrained: list[Path], proof: Path
) -> None:
    predictions = pd.concat([RETRAINED.empty(), *map(RETRAINED.read, retrained)])
    table = measure_proof(predictions, EXAMPLES.read(test_examples))
    PROOF.write(proof, table, {"conclusion": conclude(table)})


if __name__ == "__main__":
    run_stage(main)

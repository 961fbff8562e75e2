"""Test accuracy after cleaning, with the removal of cleanlab's list as one more variant."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.config.loading import load
from twotails.evaluation.proof import measure_proof
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.training.retraining import retrain
from twotails.training.state import RunState


def compare_cleaning(results, flagged_by_cleanlab):
    settings = load(StageSettings, results / "settings/retrain.json")
    files = results / "packed.parquet", results / "assignments.parquet"
    rows, assignments = Rows.load(*files, start_device("auto")), pd.read_parquet(files[1])
    theirs = {"cleanlab_removal": assignments[~assignments["example_id"].isin(flagged_by_cleanlab)]}
    predictions = [pd.read_parquet(file) for file in sorted(results.rglob("retrained.parquet"))]
    for seed in [int(ours["seed"][0]) for ours in predictions]:
        with TemporaryDirectory() as state:
            predictions.append(retrain(rows, theirs, settings, RunState(Path(state)), seed=seed))
    every, test = pd.concat(predictions), pd.read_parquet(results / "test/examples.parquet")
    swapped = {"original": "uncleaned", "cleanlab_removal": "original"}
    over_cleanlab = measure_proof(every.replace({"variant": swapped}), test)
    extra = {f"{key} over cleanlab": over_cleanlab[key] for key in ("gain_low", "gain_high")}
    return measure_proof(every, test).assign(**extra)

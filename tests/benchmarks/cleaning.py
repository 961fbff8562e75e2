"""Test accuracy after cleaning, with the removal of cleanlab's list as one more variant."""

import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.config.loading import load
from twotails.data.packed_file import open_packed
from twotails.evaluation.proof import measure_proof
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.training.retraining import retrain
from twotails.training.run import Run


def compare_cleaning(results, flagged_by_cleanlab):
    settings = load(StageSettings, results / "settings/retrain.json")
    assignments = pd.read_parquet(results / "assignments.parquet")
    rows = Rows.of(open_packed(results / "packed.parquet"), assignments, start_device("auto"))
    theirs = {"cleanlab_removal": assignments[~assignments["example_id"].isin(flagged_by_cleanlab)]}
    predictions = [pd.read_parquet(file) for file in sorted(results.rglob("retrained.parquet"))]
    for seed in [int(ours["seed"][0]) for ours in predictions]:
        predictions.append(retrain(rows, theirs, settings, Run(), seed=seed))
    every, test = pd.concat(predictions), pd.read_parquet(results / "test/examples.parquet")
    swapped = {"original": "uncleaned", "cleanlab_removal": "original"}
    over_cleanlab = measure_proof(every.replace({"variant": swapped}), test)
    extra = {f"{key} over cleanlab": over_cleanlab[key] for key in ("gain_low", "gain_high")}
    return measure_proof(every, test).assign(**extra)

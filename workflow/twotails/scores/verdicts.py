"""From scores to a verdict, an action and a reason for each example."""

import numpy as np
import pandas as pd

from twotails.config.scores import Verdicts
from twotails.scores.ranks import z_score_by_class

ACTIONS = {
    "mislabeled": "relabel",
    "rare": "keep and collect more",
    "complex": "keep",
    "typical": "keep",
    "undetermined": "check by hand",
}


def rarity(examples: pd.DataFrame, neighbours: pd.DataFrame) -> np.ndarray:
    """Mean distance to the nearest neighbours, z-scored within the class and the half."""
    distance = neighbours.groupby("example_id")["distance"].mean().loc[examples["example_id"]]
    cells = examples.groupby(["label", "half"]).ngroup().to_numpy()
    return z_score_by_class(distance.to_numpy(), cells)


def diagnose(examples: pd.DataFrame, neighbours: pd.DataFrame, settings: Verdicts) -> pd.DataFrame:
    """`examples` holds each example's assignment and scores. The first rule that applies wins."""
    confidence = examples[["confidence_a", "confidence_b", "held_out_confidence"]].mean(axis=1)
    table = examples.assign(p_mislabeled=1 - confidence, rarity=rarity(examples, neighbours))
    is_learnt_late = table["learning_rank"] > settings.late_rank
    is_forgotten = table["never_forgotten_share"] < 0.5
    rules = [
        (
            "undetermined",
            "its class is too small to appear in both halves",
            table.groupby("label")["half"].transform("nunique") < 2,
        ),
        (
            "mislabeled",
            "the networks have little confidence in its label",
            table["p_mislabeled"] > settings.mislabeled_cut,
        ),
        (
            "rare",
            "learnt late or forgotten, and far from other examples",
            (is_learnt_late | is_forgotten) & (table["rarity"] > settings.rarity_cut),
        ),
        ("complex", "learnt late and not forgotten", is_learnt_late & ~is_forgotten),
    ]
    verdicts, reasons, conditions = zip(*rules, strict=True)
    table["verdict"] = np.select(conditions, verdicts, "typical")
    table["reason"] = np.select(conditions, reasons, "nothing sets it apart")
    table["action"] = table["verdict"].map(ACTIONS)
    is_flagged = table["verdict"] == "mislabeled"
    table["suggested_label"] = table["rival_label"].where(is_flagged, table["label"])
    return table

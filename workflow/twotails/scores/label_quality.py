"""From the posterior to what is known of each label, and of the labels as a whole."""

import numpy as np
import pandas as pd
from scipy.special import expit

from twotails.data.labels import encode
from twotails.scores.evidence import Evidence
from twotails.scores.noise_model import PRIOR_LOG_ODDS_RIGHT
from twotails.scores.posterior import infer_true_classes, wrong_share
from twotails.tables.table import Notes

SMALLEST_CLASS = 5


def weigh_labels(
    examples: pd.DataFrame, evidence: Evidence
) -> tuple[pd.DataFrame, pd.DataFrame, Notes]:
    """The posteriors table, the confusions table, and the estimate of the share that is wrong."""
    labels, classes = encode(examples["label"])
    by_class = examples.groupby("label")
    is_large = (by_class["unit"].nunique() >= SMALLEST_CLASS) & (by_class["half"].nunique() == 2)
    judged_classes = np.flatnonzero(is_large.loc[classes])
    rows = np.flatnonzero(np.isin(labels, judged_classes))
    too_small = f"its class has under {SMALLEST_CLASS} independent examples, or lies in one half"
    doubt = np.full(len(labels), too_small, dtype=object)
    doubt[rows] = None
    # Where nothing can be said, the prior stands.
    table = pd.DataFrame(
        {
            "example_id": examples["example_id"],
            "p_mislabeled": expit(-PRIOR_LOG_ODDS_RIGHT),
            "rival_label": examples["label"],
        }
    )
    no_confusions = pd.DataFrame({"label": [], "true_label": [], "expected": [], "share": []})
    if len(judged_classes) < 2:
        doubt[rows] = "no other class is large enough to compare its class with"
        return table.assign(doubt=doubt), no_confusions, {"noise_rate": None}

    cells, given = np.ix_(rows, judged_classes), np.searchsorted(judged_classes, labels[rows])
    linear, sharp = (
        [source[cells] for source in kind] for kind in (evidence.linear(), evidence.sharp())
    )
    posterior = infer_true_classes(linear, sharp, given)
    if not _beats_chance(posterior.held_out_guess, given):
        doubt[rows] = "the model predicts these labels no better than chance"
        return table.assign(doubt=doubt), no_confusions, {"noise_rate": None}

    wrong = wrong_share(posterior.probabilities, given)
    others = np.where(np.eye(len(judged_classes), dtype=bool)[given], -1, posterior.probabilities)
    # An example that cannot be judged is as likely to be wrong as any other.
    table["p_mislabeled"] = wrong.mean()
    table.loc[table.index[rows], "p_mislabeled"] = wrong
    table.loc[table.index[rows], "rival_label"] = classes[judged_classes[others.argmax(axis=1)]]
    interval = np.clip(wrong.mean() + 2 * posterior.rate_spread * np.array([-1, 1]), 0, 1)
    notes = {
        "noise_rate": float(wrong.mean()),
        "noise_rate_interval": interval.tolist(),
        "ambiguity": float(posterior.ambiguity),
        "own_error": posterior.own_error,
        "held_out_agreement": float((posterior.held_out_guess == given).mean()),
    }
    confusions = _confusions(posterior.probabilities, given, classes[judged_classes])
    return table.assign(doubt=doubt), confusions, notes


def _beats_chance(guesses: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the classes' mean recall is three standard errors above that of any blind guess."""
    sizes = np.bincount(labels)
    chance = 1 / len(sizes)
    guess_rates = np.bincount(guesses, minlength=len(sizes)) / len(guesses)
    error = np.sqrt(np.sum(guess_rates * (1 - guess_rates) / sizes)) / len(sizes)
    return np.mean(np.bincount(labels, guesses == labels) / sizes) > chance + 3 * error + 1e-9


def _confusions(probabilities: np.ndarray, labels: np.ndarray, classes: np.ndarray) -> pd.DataFrame:
    expected = pd.DataFrame(probabilities).groupby(labels).sum().to_numpy(copy=True)
    np.fill_diagonal(expected, 0)
    given, true = np.nonzero(expected >= 0.5)
    pairs = {
        "label": classes[given],
        "true_label": classes[true],
        "expected": expected[given, true],
        "share": expected[given, true] / np.bincount(labels)[given],
    }
    return pd.DataFrame(pairs).sort_values("expected", ascending=False, kind="stable")

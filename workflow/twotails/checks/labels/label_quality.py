"""From the posterior to what is known of each label, and of the labels as a whole."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import expit
from threadpoolctl import threadpool_limits

from twotails.checks.labels.bounds import bound_share, may_well_be_wrong
from twotails.checks.labels.even_noise import infer_from_shortlists
from twotails.checks.labels.given import GivenSources
from twotails.checks.labels.noise_model import PRIOR_LOG_ODDS_RIGHT
from twotails.checks.labels.posterior import Posterior, infer_true_classes, wrong_share
from twotails.checks.labels.sources import Sources
from twotails.data.labels import encode
from twotails.store.tables.table import Notes

SMALLEST_CLASS = 5
UNLISTED = -1


def weigh_labels(
    examples: pd.DataFrame, sources: Sources | GivenSources, floor: float = 0
) -> tuple[pd.DataFrame, pd.DataFrame, Notes]:
    """The posteriors table, the confusions table, and the estimate of the share that is wrong.

    `floor` is a share that is wrong for certain.
    """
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
            "is_contradicted": False,
        }
    )
    no_confusions = pd.DataFrame({"label": [], "true_label": [], "expected": [], "share": []})
    if len(judged_classes) < 2:
        doubt[rows] = "no other class is large enough to compare its class with"
        return table.assign(doubt=doubt), no_confusions, {"noise_rate": None}

    # Over such small matrices, numpy's and scipy's threads would only hold each other up.
    with threadpool_limits(1, "blas"):
        posterior, columns, own = _infer(sources, labels, rows, judged_classes)
    guesses = np.take_along_axis(columns, posterior.held_out_guess[:, None], axis=1)[:, 0]
    if not _beats_chance(guesses, labels[rows]):
        doubt[rows] = "the model predicts these labels no better than chance"
        return table.assign(doubt=doubt), no_confusions, {"noise_rate": None}

    wrong = wrong_share(posterior.probabilities, own)
    is_rival = (columns != labels[rows, None]) & (columns != UNLISTED)
    rivals = np.where(is_rival, posterior.probabilities, -1)
    likeliest = np.take_along_axis(columns, rivals.argmax(axis=1, keepdims=True), axis=1)[:, 0]
    # An example that cannot be judged is as likely to be wrong as any other.
    table["p_mislabeled"] = wrong.mean()
    table.loc[table.index[rows], "p_mislabeled"] = wrong
    table.loc[table.index[rows], "rival_label"] = classes[likeliest]
    disagreement = float(np.mean(guesses != labels[rows]))
    notes = bound_share(posterior, float(wrong.mean()), disagreement, floor) | {
        "ambiguity": float(posterior.ambiguity),
        "own_error": posterior.own_error,
    }
    before_label = wrong_share(posterior.held_out, own)
    table.loc[table.index[rows], "is_contradicted"] = may_well_be_wrong(before_label, wrong, notes)
    pairs = labels[rows][np.nonzero(is_rival)[0]], columns[is_rival]
    expected = coo_array((rivals[is_rival], pairs), shape=(len(classes),) * 2)
    return table.assign(doubt=doubt), _confusions(expected, labels, classes), notes


def _infer(
    sources: Sources | GivenSources,
    labels: np.ndarray,
    rows: np.ndarray,
    judged_classes: np.ndarray,
) -> tuple[Posterior, np.ndarray, np.ndarray]:
    """For `rows`: the posterior, the class of each of its cells, and the given label's column."""
    listed = sources.shortlists
    cells = np.ix_(rows, judged_classes if listed is None else np.arange(listed.shape[1] + 1))
    linear = [source[cells] for source in sources.linear()]
    sharp = [source[cells] for source in sources.sharp()]
    if listed is None:
        own = np.searchsorted(judged_classes, labels[rows])
        columns = np.broadcast_to(judged_classes, linear[0].shape)
        found = infer_true_classes(linear, sharp, own, allow_ambiguity=sources.allows_ambiguity)
        return found, columns, own
    columns = np.column_stack([listed[rows], np.full(len(rows), UNLISTED)])
    return infer_from_shortlists(linear, sharp, labels.max() + 1), columns, np.zeros_like(rows)


def _beats_chance(guesses: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the classes' mean recall is three standard errors above that of any blind guess."""
    recalls = pd.Series(guesses == labels).groupby(labels).agg(["mean", "size"])
    guess_rates = pd.Series(guesses).value_counts(normalize=True).reindex(recalls.index).fillna(0)
    error = np.sqrt(np.sum(guess_rates * (1 - guess_rates) / recalls["size"])) / len(recalls)
    return recalls["mean"].mean() > 1 / len(recalls) + 3 * error + 1e-9


def _confusions(expected: coo_array, labels: np.ndarray, classes: np.ndarray) -> pd.DataFrame:
    """`expected` counts examples by given label and true class."""
    summed = expected.tocsr().tocoo()
    pairs = {
        "label": classes[summed.row],
        "true_label": classes[summed.col],
        "expected": summed.data,
        "share": summed.data / np.bincount(labels)[summed.row],
    }
    likely = pd.DataFrame(pairs)[summed.data >= 0.5]
    return likely.sort_values("expected", ascending=False, kind="stable")

"""The probability that each unreviewed label is wrong, in view of the reviewed ones."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit, log_expit, logit

from twotails.checks.reviewed.lessons import Lessons, correct_guesses
from twotails.checks.reviewed.views import Views
from twotails.data.labels import encode

MOST_LESSONS = 3000
SUREST = 1e-4
# Prior spreads of what is added to the log odds: overall, by the log odds, by margin, by class.
SPREADS = (1.5, 0.4, 2.0, 0.5)


def recalibrate(
    examples: pd.DataFrame, reviews: pd.DataFrame, views: Views
) -> tuple[pd.Series, pd.Series]:
    """Gives `p_mislabeled` and `rival_label`. Both tables are by example id."""
    labels, classes = encode(examples["label"])
    usable = reviews[reviews[["label", "true_label"]].isin(classes).all(axis=1)].dropna(subset="p")
    if usable.empty:
        return examples["p_mislabeled"], examples["rival_label"]
    usable = usable.sample(min(len(usable), MOST_LESSONS), random_state=0)
    given, true = (pd.Index(classes).get_indexer(usable[key]) for key in ("label", "true_label"))
    lessons = Lessons(examples.index.get_indexer(usable.index), given, true)
    corrected = correct_guesses(labels, lessons, views)

    taught = _terms(usable["p"], corrected.of_lessons, given, len(classes))
    weights = _fit(*taught, given != true)
    log_odds, terms = _terms(examples["p_mislabeled"], corrected.margins, labels, len(classes))
    p = pd.Series(expit(log_odds + terms @ weights), examples.index)
    return p, pd.Series(classes[corrected.rivals], examples.index)


def _terms(
    p: pd.Series, margins: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[np.ndarray, csr_array]:
    log_odds = logit(p.to_numpy(dtype=float).clip(SUREST, 1 - SUREST))
    shared = np.column_stack([np.ones(len(p)), log_odds, margins]) * SPREADS[:-1]
    cells = np.arange(len(p)), labels
    by_class = csr_array((np.full(len(p), SPREADS[-1]), cells), shape=(len(p), classes))
    return log_odds, csr_array(hstack([csr_array(shared), by_class]))


def _fit(log_odds: np.ndarray, terms: csr_array, is_wrong: np.ndarray) -> np.ndarray:
    """A logistic regression under a standard normal prior, so few answers change little."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_odds + terms @ weights
        value = weights @ weights / 2 - log_expit(np.where(is_wrong, fitted, -fitted)).sum()
        return value, weights + terms.T @ (expit(fitted) - is_wrong)

    return minimize(loss, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B").x

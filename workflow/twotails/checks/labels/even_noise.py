"""The posterior over each example's shortlist, where there are too many classes to pair them.

    p(given = g | true = y) = 1 - rate if g = y, else rate / (classes - 1)

Evidence has shape (examples, 1 + rivals). The given label comes first.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from twotails.checks.labels.noise_model import (
    PRIOR_LOG_ODDS_RIGHT,
    PRIOR_SPREAD,
    WEIGHT_VARIANCE,
    bayes,
    sum_by_source,
    weighted_sum,
)
from twotails.checks.labels.posterior import STARTING_LOG_ODDS, Posterior, standardise

FITTED_ROWS = 25_000
RESAMPLES = 8


def infer_from_shortlists(
    linear: list[np.ndarray], sharp: list[np.ndarray], classes: int
) -> Posterior:
    """The last column of evidence and result stands for all the classes that are not listed.

    As in `infer_true_classes`, the linear sources give the rate, and the sharp ones the logits.
    """
    rng = np.random.default_rng(0)
    coarse, fine = standardise(linear), standardise(sharp)
    examples, columns, _ = coarse.shape
    log_counts = np.log([1] * (columns - 1) + [classes - columns + 1])
    sample = rng.permutation(examples)[:FITTED_ROWS]

    def fit_rate(rows: np.ndarray, starts: tuple[float, ...]) -> float:
        fits = [_fit(coarse[rows], log_counts, classes, start, (0, 30)) for start in starts]
        return min(fits, key=lambda fit: fit[2])[0]

    odds = fit_rate(sample, STARTING_LOG_ODDS)
    logits = fine @ _fit(fine[sample], log_counts, classes, odds, (odds, odds))[1] + log_counts
    probabilities, prior, _ = bayes(logits, _likelihood(odds, columns, classes))
    rates = [expit(-fit_rate(rng.choice(sample, len(sample)), (odds,))) for _ in range(RESAMPLES)]
    own_error = 1 - float(softmax(logits, axis=1)[:, :-1].max(axis=1).mean())
    return Posterior(probabilities, prior, 0.0, own_error, float(np.std(rates)))


def _likelihood(log_odds_right: float, columns: int, classes: int) -> np.ndarray:
    wrong = expit(-log_odds_right) / (classes - 1)
    return np.array([expit(log_odds_right)] + [wrong] * (columns - 1))


def _fit(
    evidence: np.ndarray,
    log_counts: np.ndarray,
    classes: int,
    start: float,
    bounds: tuple[float, float],
) -> tuple[float, np.ndarray, float]:
    """The log odds of a right label within `bounds`, the sources' weights, and the loss."""
    examples, columns, sources = evidence.shape
    evidence = np.asfortranarray(evidence)

    def loss_and_gradient(vector: np.ndarray) -> tuple[float, np.ndarray]:
        odds, weights = vector[0], vector[1:]
        likelihood = _likelihood(odds, columns, classes)
        posterior, prior, loss = bayes(weighted_sum(evidence, weights) + log_counts, likelihood)
        surprise = (odds - PRIOR_LOG_ODDS_RIGHT) / PRIOR_SPREAD
        loss += (surprise**2 + weights @ weights / WEIGHT_VARIANCE) / 2
        by_odds = examples * expit(odds) - posterior[:, 0].sum() + surprise / PRIOR_SPREAD
        by_weights = sum_by_source(evidence, prior - posterior) + weights / WEIGHT_VARIANCE
        # Per example, or the optimiser's first step would be as long as the data is large.
        return loss / examples, np.append(by_odds, by_weights) / examples

    found = minimize(
        loss_and_gradient,
        np.append(start, np.full(sources, 1 / sources)),
        jac=True,
        method="L-BFGS-B",
        bounds=[bounds] + [(0, np.inf)] * sources,
    )
    return found.x[0], found.x[1:], found.fun

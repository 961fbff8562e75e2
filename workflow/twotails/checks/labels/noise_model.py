"""How labels go wrong, fitted to the given labels by maximum likelihood.

    p(true = y | x)            = softmax(z)_y,    z = evidence . weights + bias
    p(given = g | true = y, x) ~ T[y, g] * exp(ambiguity * z_g)

T holds the mix-ups that do not depend on the example. `ambiguity` is 0 for those alone, and
positive where a wrong label is likelier the more the example resembles that class, as when
people label. Evidence has shape (examples, classes, sources).

The fits keep arrays in Fortran order, in which numpy sums over a few classes many times faster.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

# A weak prior: about 1 label in 30 is wrong, give or take a factor of e squared.
PRIOR_LOG_ODDS_RIGHT, PRIOR_SPREAD = 3.4, 2.0
# The optimiser's variable is this many times the ambiguity, to put it on the others' scale.
AMBIGUITY_SCALE = 10
# Wide, or in a small and easy data set one absurd label would pass for doubt about the class.
WEIGHT_VARIANCE = 50
# Where classes lie far apart, all examples are equally clear, and a little doubt about each of them
# fits a few absurd labels as well as noise does. This reward for each unit of weight decides.
SURENESS = 0.5
# Past so many classes, the pairs of them share one budget for mix-ups. Free ones would each take up
# the model's own confusions.
FEW_CLASSES = 20
STEPS = 100
# With every variable bounded, L-BFGS-B does not scale its first step, and can stall far out.
UNBOUNDED = (-np.inf, np.inf)
# The line search tries steps so far out that sums of probabilities round to 0.
TINY = 1e-300


@dataclass(frozen=True)
class NoiseModel:
    weights: np.ndarray
    bias: np.ndarray
    mix_ups: np.ndarray
    """How far each entry of log T stands from noise that is spread evenly."""
    log_odds_right: float = PRIOR_LOG_ODDS_RIGHT
    ambiguity: float = 0.0
    mix_up_variance: float = 1.0
    """Of the prior on `mix_ups`."""
    loss: float = np.inf
    """The negative log posterior that the fit reached."""

    @classmethod
    def start(cls, evidence: np.ndarray) -> Self:
        _, classes, sources = evidence.shape
        weights, variance = np.full(sources, 2 / sources), min(1, (FEW_CLASSES / classes) ** 2)
        even = np.zeros((classes, classes))
        return cls(weights, np.zeros(classes), even, mix_up_variance=variance)

    def logits(self, evidence: np.ndarray) -> np.ndarray:
        return weighted_sum(evidence, self.weights) + self.bias

    def transitions(self) -> np.ndarray:
        classes = len(self.bias)
        diagonal = self.log_odds_right + np.log(classes - 1)
        return softmax(self.mix_ups + diagonal * np.eye(classes), axis=1)

    def label_likelihood(self, evidence: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """p(the given label | true = y, x), of shape (examples, classes)."""
        pull, transitions = (
            softmax(self.ambiguity * self.logits(evidence), axis=1),
            self.transitions(),
        )
        own_pull = np.take_along_axis(pull, labels[:, None], axis=1)
        return transitions.T[labels] * own_pull / (pull @ transitions.T)

    def fit(
        self,
        evidence: np.ndarray,
        labels: np.ndarray,
        *,
        ambiguity: float | None,
        steps: int = STEPS,
    ) -> Self:
        """Start from this model. An `ambiguity` of None is fitted too."""
        evidence = np.asfortranarray(evidence)
        start = replace(
            self, ambiguity=self.ambiguity if ambiguity is None else ambiguity
        )._flatten()
        bounds: list[tuple[float, float]] = [
            (0, 30),
            (0, AMBIGUITY_SCALE) if ambiguity is None else (start[1], start[1]),
        ]
        bounds += [(0, np.inf)] * len(self.weights)
        bounds += [UNBOUNDED] * (len(start) - len(bounds))
        found = minimize(
            lambda vector: self._unflatten(vector)._loss_and_gradient(evidence, labels),
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxiter": steps, "ftol": 1e-7, "maxcor": 20},
        )
        return replace(self._unflatten(found.x), loss=found.fun)

    def _loss_and_gradient(
        self, evidence: np.ndarray, labels: np.ndarray
    ) -> tuple[float, np.ndarray]:
        logits, transitions = self.logits(evidence), self.transitions()
        given = np.eye(len(self.bias)).take(labels, axis=1).T
        pull = softmax(self.ambiguity * logits, axis=1)
        totals = (transitions @ pull.T).T + TINY
        own_pull = pull[np.arange(len(labels)), labels, None]
        likelihood = transitions.take(labels, axis=1).T * own_pull / totals
        posterior, prior, loss = bayes(logits, likelihood)

        shares = posterior / totals
        by_pull = pull * (transitions.T @ shares.T).T - given
        by_logits = prior - posterior + self.ambiguity * by_pull
        by_mix_ups = transitions * (shares.T @ pull) - posterior.T @ given
        surprise = (self.log_odds_right - PRIOR_LOG_ODDS_RIGHT) / PRIOR_SPREAD
        squares = (
            surprise**2 + self.bias @ self.bias + np.sum(self.mix_ups**2) / self.mix_up_variance
        )
        loss -= SURENESS * self.weights.sum()
        gradient = [
            [np.trace(by_mix_ups) + surprise / PRIOR_SPREAD],
            [np.vdot(by_pull.T, logits.T) / AMBIGUITY_SCALE],
            sum_by_source(evidence, by_logits) + self.weights / WEIGHT_VARIANCE - SURENESS,
            by_logits.sum(axis=0) + self.bias,
            (by_mix_ups + self.mix_ups / self.mix_up_variance).ravel(),
        ]
        return loss + (squares + self.weights @ self.weights / WEIGHT_VARIANCE) / 2, np.concatenate(
            gradient
        )

    def _flatten(self) -> np.ndarray:
        scalars = [self.log_odds_right, self.ambiguity * AMBIGUITY_SCALE]
        return np.concatenate([scalars, self.weights, self.bias, self.mix_ups.ravel()])

    def _unflatten(self, vector: np.ndarray) -> Self:
        scalars, weights, bias, mix_ups = np.split(
            vector, np.cumsum([2, len(self.weights), len(self.bias)])
        )
        return replace(
            self,
            log_odds_right=scalars[0],
            ambiguity=scalars[1] / AMBIGUITY_SCALE,
            weights=weights,
            bias=bias,
            mix_ups=mix_ups.reshape(self.mix_ups.shape),
        )


def weighted_sum(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Over the sources. Shape (examples, classes)."""
    return np.tensordot(weights, evidence.T, 1).T


def sum_by_source(evidence: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """`factors` have shape (examples, classes)."""
    return np.tensordot(evidence.T, factors.T, 2)


def bayes(logits: np.ndarray, likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The posterior and the prior over the true class, and the labels' negative log likelihood."""
    prior = softmax(logits, axis=1)
    joint = prior * likelihood + TINY
    total = joint.sum(axis=1, keepdims=True)
    return joint / total, prior, -float(np.log(total).sum())


def fit_logits(evidence: np.ndarray, likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and the bias of z alone, for a way of going wrong that is already known."""
    _, classes, sources = evidence.shape
    evidence, likelihood = np.asfortranarray(evidence), np.asfortranarray(likelihood)
    variances = np.concatenate([np.full(sources, WEIGHT_VARIANCE), np.ones(classes)])

    def loss_and_gradient(vector: np.ndarray) -> tuple[float, np.ndarray]:
        logits = weighted_sum(evidence, vector[:sources]) + vector[sources:]
        posterior, prior, loss = bayes(logits, likelihood)
        by_logits = prior - posterior
        gradient = np.concatenate([sum_by_source(evidence, by_logits), by_logits.sum(axis=0)])
        return loss + vector @ (vector / variances) / 2, gradient + vector / variances

    start = np.concatenate([np.full(sources, 1 / sources), np.zeros(classes)])
    bounds = [(0, np.inf)] * sources + [UNBOUNDED] * classes
    found = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}
    )
    return found.x[:sources], found.x[sources:]

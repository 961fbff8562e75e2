"""Held-out class scores from kernel ridge regression, fold by fold."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

LANDMARKS = 3000
SHARPNESSES = (2.0, 5.0)
PENALTIES = (0.5, 2.0, 8.0)


@dataclass(frozen=True)
class Refit:
    """Each fold is scored by a fit to all rows outside it, weighted by `weights`."""

    weights: np.ndarray
    folds: list[np.ndarray]


def held_out_scores(
    features: np.ndarray, targets: np.ndarray, refits: list[Refit]
) -> list[np.ndarray]:
    """For a broad and a sharp kernel, scores like the one-hot `targets`.

    `features` have unit length. Each kernel takes the penalty whose scores agree best with the
    given labels: noisier labels call for more smoothing.
    """
    prior = targets.mean(axis=0)
    centred = targets - prior
    chosen = []
    for sharpness in SHARPNESSES:
        mapped = _kernel_features(features, sharpness)
        scores = np.zeros((len(PENALTIES), *targets.shape), dtype=np.float32)
        for refit in refits:
            _cross_fit(mapped, centred, refit, scores)
        agreement = [np.vdot(each, centred) / (np.linalg.norm(each) + 1e-12) for each in scores]
        chosen.append(scores[np.argmax(agreement)] + prior)
    return chosen


def _kernel_features(features: np.ndarray, sharpness: float) -> np.ndarray:
    """Nystroem's approximation of exp(sharpness * (cosine - 1)), linear in the number of rows."""
    landmarks = features[np.random.default_rng(0).permutation(len(features))[:LANDMARKS]]

    def kernel(rows: np.ndarray) -> np.ndarray:
        return np.exp(sharpness * (rows @ landmarks.T - 1))

    # The ridge on the diagonal lets identical landmarks factorise.
    root = np.linalg.cholesky(kernel(landmarks.astype(np.float64)) + 1e-3 * np.eye(len(landmarks)))
    return solve_triangular(
        root.astype(np.float32),
        kernel(features).T,
        lower=True,
        overwrite_b=True,
        check_finite=False,
    ).T


def _cross_fit(features: np.ndarray, targets: np.ndarray, refit: Refit, scores: np.ndarray) -> None:
    """Fills in `scores` for each penalty. Leaving a fold out is a subtraction."""
    roots = np.sqrt(refit.weights, dtype=np.float32)[:, None]

    def normal_equations(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weighted = features[rows] * roots[rows]
        return weighted.T @ weighted, weighted.T @ (targets[rows] * roots[rows])

    in_folds = [normal_equations(rows) for rows in refit.folds]
    in_no_fold = np.setdiff1d(np.arange(len(features)), np.concatenate(refit.folds))
    all_grams, all_moments = map(sum, zip(normal_equations(in_no_fold), *in_folds, strict=True))
    for rows, (gram, moment) in zip(refit.folds, in_folds, strict=True):
        for index, penalty in enumerate(PENALTIES):
            system = all_grams - gram
            system[np.diag_indices_from(system)] += penalty
            factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
            solution = cho_solve(factor, all_moments - moment, check_finite=False)
            scores[index, rows] = features[rows] @ solution

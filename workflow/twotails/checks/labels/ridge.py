"""Held-out class scores from kernel ridge regression, fold by fold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.sparse import csr_array

LANDMARKS = 3000
SHARPNESSES = (2.0, 5.0)
PENALTIES = (0.5, 2.0, 8.0)
FITTED_ROWS = 50_000
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Refit:
    """Each fold is scored by a fit to the rows outside it, weighted by `weights`."""

    weights: np.ndarray
    folds: list[np.ndarray]


def held_out_scores(
    features: np.ndarray,
    labels: np.ndarray,
    classes: int,
    refits: list[Refit],
    shortlists: np.ndarray | None = None,
) -> list[np.ndarray]:
    """For a broad and a sharp kernel, scores like one-hot labels: of all classes, or the listed.

    `features` have unit length. Each kernel takes the penalty whose scores agree best with the
    given labels: noisier labels call for more smoothing.
    """
    prior = np.bincount(labels, minlength=classes).astype(np.float32) / len(labels)
    columns = classes if shortlists is None else shortlists.shape[1]
    chosen = []
    for sharpness in SHARPNESSES:
        ridge = _Ridge(features, labels, prior, sharpness)
        scores = np.zeros((len(PENALTIES), len(labels), columns), dtype=np.float32)
        products, squares = np.zeros((2, len(PENALTIES)))
        for rows, penalty, centred in (each for refit in refits for each in ridge.cross_fit(refit)):
            products[penalty] += (
                centred[np.arange(len(rows)), labels[rows]] - centred @ prior
            ).sum()
            squares[penalty] += np.vdot(centred, centred)
            centred += prior
            if shortlists is not None:
                centred = np.take_along_axis(centred, shortlists[rows], axis=1)
            scores[penalty, rows] = centred
        chosen.append(scores[np.argmax(products / (squares**0.5 + 1e-12))].copy())
        del ridge  # Before the next is built beside it.
    return chosen


class _Ridge:
    """Nystroem's approximation of exp(sharpness * (cosine - 1)), fitted to a sample of the rows."""

    def __init__(
        self, features: np.ndarray, labels: np.ndarray, prior: np.ndarray, sharpness: float
    ) -> None:
        self.features, self.labels, self.prior, self.sharpness = features, labels, prior, sharpness
        order = np.random.default_rng(0).permutation(len(features))
        self.landmarks, self.fitted = features[order[:LANDMARKS]], np.sort(order[:FITTED_ROWS])
        # The ridge on the diagonal lets identical landmarks factorise.
        gram = self._kernel(self.landmarks.astype(np.float64)) + 1e-3 * np.eye(len(self.landmarks))
        self.root = np.linalg.cholesky(gram).astype(np.float32)
        kernel = self._kernel(features[self.fitted]).T
        self.mapped = solve_triangular(
            self.root, kernel, lower=True, overwrite_b=True, check_finite=False
        ).T

    def cross_fit(self, refit: Refit) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
        """Yields rows, a penalty's index and centred scores. A fold is left out by subtraction."""
        in_folds = [self._normal_equations(rows, refit.weights) for rows in refit.folds]
        in_no_fold = np.setdiff1d(self.fitted, np.concatenate(refit.folds))
        everything = zip(self._normal_equations(in_no_fold, refit.weights), *in_folds, strict=True)
        all_grams, all_moments = map(sum, everything)
        for fold, (gram, moment) in zip(refit.folds, in_folds, strict=True):
            solutions = [self._solve(all_grams - gram, all_moments - moment, p) for p in PENALTIES]
            for rows in np.array_split(fold, len(fold) // ROWS_AT_ONCE + 1):
                kernel = self._kernel(self.features[rows])
                yield from ((rows, index, kernel @ each) for index, each in enumerate(solutions))

    def _kernel(self, rows: np.ndarray) -> np.ndarray:
        values = rows @ self.landmarks.T
        values -= 1
        values *= self.sharpness
        return np.exp(values, out=values)

    def _normal_equations(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        _, places, _ = np.intersect1d(self.fitted, rows, assume_unique=True, return_indices=True)
        roots = np.sqrt(weights[self.fitted[places]], dtype=np.float32)
        weighted = self.mapped[places]
        weighted *= roots[:, None]
        cells = self.labels[self.fitted[places]], np.arange(len(places))
        one_hot = csr_array((roots, cells), shape=(len(self.prior), len(places)))
        return weighted.T @ weighted, (one_hot @ weighted).T - np.outer(
            roots @ weighted, self.prior
        )

    def _solve(self, gram: np.ndarray, moment: np.ndarray, penalty: float) -> np.ndarray:
        """The weights of the kernel's own values, so that scoring a row need not map it."""
        gram[np.diag_indices_from(gram)] += penalty
        factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        solution = cho_solve(factor, moment, check_finite=False)
        return solve_triangular(self.root, solution, lower=True, trans="T", check_finite=False)

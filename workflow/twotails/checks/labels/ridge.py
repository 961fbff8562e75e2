"""Held-out class scores from kernel ridge regression, fold by fold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import get_blas_funcs, ssyrk
from scipy.sparse import csr_array

LANDMARKS = 3000
SHARPNESSES = (2.0, 5.0)
PENALTIES = (0.5, 2.0, 8.0)
# Each penalty costs a factorisation a fold, so after this many rows, one that trails the best by
# so many standard errors is dropped. Under heavy noise that takes most of the folds.
TRIAL_ROWS, BEATEN = 1000, 2
FITTED_ROWS = 50_000
ROWS_AT_ONCE = 2048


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
    return [
        _best_scores(_Ridge(features, labels, prior, sharpness), refits, shortlists)
        for sharpness in SHARPNESSES
    ]


def _best_scores(ridge: "_Ridge", refits: list[Refit], shortlists: np.ndarray | None) -> np.ndarray:
    labels, prior = ridge.labels, ridge.prior
    columns = len(prior) if shortlists is None else shortlists.shape[1]
    scores = np.zeros((len(PENALTIES), len(labels), columns), dtype=np.float32)
    products, squares = np.zeros((len(PENALTIES), len(labels))), np.zeros(len(PENALTIES))
    running, is_scored = np.arange(len(PENALTIES)), np.zeros(len(labels), dtype=bool)
    for fold, gram, moment in (each for refit in refits for each in ridge.without_each(refit)):
        solutions = {index: ridge.solve(gram, moment, PENALTIES[index]) for index in running}
        for rows in np.array_split(fold, len(fold) // ROWS_AT_ONCE + 1):
            kernel = ridge.kernel(ridge.features[rows])
            for index, solution in solutions.items():
                centred = _product(kernel, solution)
                own = centred[np.arange(len(rows)), labels[rows]]
                products[index, rows] = own - centred @ prior
                squares[index] += np.vdot(centred, centred)
                centred += prior
                if shortlists is not None:
                    centred = np.take_along_axis(centred, shortlists[rows], axis=1)
                scores[index, rows] = centred
        is_scored[fold] = True
        agreement = products[np.ix_(running, is_scored)] / (squares[running, None] ** 0.5 + 1e-12)
        leader = agreement.sum(axis=1).argmax()
        best, behind = running[leader], agreement[leader] - agreement
        if (count := is_scored.sum()) >= TRIAL_ROWS:
            running = running[behind.mean(axis=1) <= BEATEN * behind.std(axis=1) / count**0.5]
    return scores[best].copy()


class _Ridge:
    """Nystroem's approximation of exp(sharpness * (cosine - 1)), fitted to a sample of the rows."""

    def __init__(
        self, features: np.ndarray, labels: np.ndarray, prior: np.ndarray, sharpness: float
    ) -> None:
        self.features, self.labels, self.prior, self.sharpness = features, labels, prior, sharpness
        order = np.random.default_rng(0).permutation(len(features))
        self.landmarks, self.fitted = features[order[:LANDMARKS]], np.sort(order[:FITTED_ROWS])
        # The ridge on the diagonal lets identical landmarks factorise.
        gram = self.kernel(self.landmarks.astype(np.float64))
        gram[np.diag_indices_from(gram)] += 1e-3
        self.root = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False).astype(
            np.float32
        )
        # Fresh memory for each factorisation would take as long as the arithmetic.
        self.workspace = np.empty(gram.shape, dtype=np.float32, order="F")
        kernel = self.kernel(features[self.fitted]).T
        self.mapped = solve_triangular(
            self.root, kernel, lower=True, overwrite_b=True, check_finite=False
        ).T

    def without_each(self, refit: Refit) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yields a fold, and the normal equations from which it has been subtracted."""
        in_no_fold = np.setdiff1d(self.fitted, np.concatenate(refit.folds))
        all_grams, all_moments = self._normal_equations(in_no_fold, refit.weights)
        in_folds = [self._normal_equations(rows, refit.weights) for rows in refit.folds]
        for gram, moment in in_folds:
            all_grams += gram
            all_moments += moment
        for fold, (gram, moment) in zip(refit.folds, in_folds, strict=True):
            yield fold, np.subtract(all_grams, gram, out=gram), all_moments - moment

    def kernel(self, rows: np.ndarray) -> np.ndarray:
        values = _product(rows, self.landmarks.T, self.sharpness)
        values -= self.sharpness
        return np.exp(values, out=values)

    def _normal_equations(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        _, places, _ = np.intersect1d(self.fitted, rows, assume_unique=True, return_indices=True)
        lower_half = np.zeros_like(self.workspace)
        by_class = np.zeros((len(self.prior), len(lower_half)), dtype=np.float32)
        for some in np.array_split(places, len(places) // ROWS_AT_ONCE + 1):
            roots = np.sqrt(weights[self.fitted[some]], dtype=np.float32)
            weighted = self.mapped[some]
            weighted *= roots[:, None]
            cells = self.labels[self.fitted[some]], np.arange(len(some))
            by_class += csr_array((roots, cells), shape=(len(self.prior), len(some))) @ weighted
            lower_half = ssyrk(1, weighted.T, 1, lower_half, lower=True, overwrite_c=True)
        return lower_half, by_class.T - np.outer(by_class.sum(axis=0), self.prior)

    def solve(self, gram: np.ndarray, moment: np.ndarray, penalty: float) -> np.ndarray:
        """The weights of the kernel's own values, so that scoring a row need not map it."""
        self.workspace[:] = gram
        self.workspace[np.diag_indices_from(gram)] += penalty
        factor = cho_factor(self.workspace, lower=True, overwrite_a=True, check_finite=False)
        solution = cho_solve(factor, moment, check_finite=False)
        return solve_triangular(self.root, solution, lower=True, trans="T", check_finite=False)


def _product(left: np.ndarray, right: np.ndarray, factor: float = 1) -> np.ndarray:
    """In SciPy's BLAS, like the factorisations. numpy's own threads would spin beside them."""
    gemm = get_blas_funcs("gemm", (left, right))
    return gemm(factor, right, left.T, trans_a=True).T

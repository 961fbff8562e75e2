"""A ridge regression from which any set of rows can be left out without fitting it again."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array

PENALTY = 1.0  # For features of unit length.


class Ridge:
    def __init__(self, features: np.ndarray, labels: np.ndarray) -> None:
        design = np.column_stack([features, np.ones(len(features), dtype=np.float32)])
        gram = (design.T @ design).astype(np.float64) + PENALTY * np.eye(design.shape[1])
        root = np.linalg.cholesky(gram).astype(np.float32)
        self.labels = labels
        self.white = solve_triangular(root, design.T, lower=True, overwrite_b=True).T
        ones = np.ones(len(labels), dtype=np.float32)
        self.weights = (csr_array((ones, (labels, np.arange(len(labels))))) @ self.white).T

    def without(self, rows: np.ndarray) -> np.ndarray:
        """Scores like one-hot labels, of shape (rows, classes), from a fit to all other rows."""
        white, targets = self.white[rows], np.zeros((len(rows), self.weights.shape[1]), np.float32)
        targets[np.arange(len(rows)), self.labels[rows]] = 1
        leverage = white @ white.T
        residuals = targets - white @ self.weights
        return targets - np.linalg.solve(np.eye(len(rows), dtype=np.float32) - leverage, residuals)

    def own_scores(self, rows: np.ndarray, label: int) -> np.ndarray:
        """For rows of one class: each one's score for it, with only that row left out."""
        white = self.white[rows]
        return 1 - (1 - white @ self.weights[:, label]) / (1 - (white**2).sum(axis=1))

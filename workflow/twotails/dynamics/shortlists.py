"""With many classes, each example is weighed against a few of them only."""

import numpy as np
from scipy.sparse import csr_array

MOST_CLASSES, MOST_CELLS = 200, 10_000_000
RIVALS = 15


def needs_shortlists(examples: int, classes: int) -> bool:
    is_large = classes > MOST_CLASSES or examples * classes > MOST_CELLS
    return is_large and classes > RIVALS + 1


def shortlist(labels: np.ndarray, support: csr_array) -> np.ndarray:
    """Shape (examples, 1 + RIVALS): the given label, then the classes with the most `support`."""
    step, rivals = max(1, 2**22 // support.shape[1]), []
    for start in range(0, len(labels), step):
        scores = support[start : start + step].toarray()
        scores[np.arange(len(scores)), labels[start : start + step]] = -np.inf
        rivals.append(np.argpartition(-scores, RIVALS - 1, axis=1)[:, :RIVALS].copy())
    return np.column_stack([labels, np.vstack(rivals)])


def pick(source: csr_array, shortlists: np.ndarray) -> np.ndarray:
    """A source's values for each example's shortlist."""
    rows = np.repeat(np.arange(len(shortlists)), shortlists.shape[1])
    return np.asarray(source[rows, shortlists.ravel()]).reshape(shortlists.shape)

"""A place on a plane for each example, such that similar ones lie together."""

import numpy as np

from twotails.checks.evidence import Evidence
from twotails.data.neighbours import ROWS_AT_ONCE, centred_unit_length, nearest
from twotails.store.stored import Stored, hold
from twotails.store.tables.findings import EMBEDDING_MAP

# So many are laid out, and the others go beside the nearest of them.
LAID_OUT = 4000
DIMENSIONS = 64
PULLED_BY, PUSHED_BY = 8, 6
STEPS = 120


def map_embeddings(evidence: Evidence) -> Stored:
    x, y = places_on_a_plane(evidence.spaces()[0].features).T
    return hold(EMBEDDING_MAP, evidence.examples.assign(x=x, y=y))


def places_on_a_plane(features: np.ndarray) -> np.ndarray:
    """Shape (examples, 2), from 0 to 1."""
    rng = np.random.default_rng(0)
    chosen, others = np.split(rng.permutation(len(features)), [LAID_OUT])
    sample = features[chosen]
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :DIMENSIONS]
    reduced = centred_unit_length(features @ axes, np.zeros(1))
    sample, rows = reduced[chosen], np.arange(len(chosen))
    close = nearest(sample, rows, rows, count=PULLED_BY)
    start = np.resize(sample.T, (2, len(sample)))
    laid = _lay_out(start[0] + 1j * start[1], close["query"], close["neighbour"], rng)
    places = np.empty(len(features), dtype=complex)
    places[chosen] = laid
    for piece in np.array_split(others, 4 * len(others) // ROWS_AT_ONCE + 1):
        places[piece] = laid[(reduced[piece] @ sample.T).argmax(axis=1)]
    plane = np.column_stack([places.real, places.imag])
    plane[others] += rng.normal(0, 0.1, (len(others), 2))
    return (plane - plane.min(axis=0)) / np.ptp(plane, axis=0).clip(min=1e-9)


def _lay_out(
    start: np.ndarray, ones: np.ndarray, others: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Neighbours attract and random pairs repel, as in UMAP. Places are complex numbers.

    t-SNE from scikit-learn would take longer than all the checks of the labels.
    """
    count, ends = len(start), (np.r_[ones, others], np.r_[others, ones])
    places = 10 * start + rng.normal(0, 0.01, (count, 2)) @ [1, 1j]
    pulls = np.bincount(ends[0], minlength=count).clip(min=1)
    for rate in np.linspace(1, 0.02, STEPS):
        gaps = places[ends[1]] - places[ends[0]]
        gaps /= 1 + 0.1 * np.abs(gaps) ** 2
        pull = np.bincount(ends[0], gaps.real, count) + 1j * np.bincount(ends[0], gaps.imag, count)
        away = places - places[rng.integers(count, size=(PUSHED_BY, count))]
        squares = np.abs(away) ** 2
        places += rate * (pull / pulls + (away / (0.1 + squares) / (1 + squares)).sum(axis=0))
    return places

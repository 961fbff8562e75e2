"""Correct the held-out guesses by the true classes of the reviewed examples that are alike."""

from dataclasses import dataclass

import numpy as np

from twotails.checks.reviewed.views import Views

SHARPNESS = 2.0
PENALTY = 0.3
# How much of the likeness of two examples comes from a shared label, and from like guesses.
BY_LABEL, BY_GUESS = 0.2, 0.2
CELLS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Lessons:
    """Reviewed examples: their rows, the classes that they were given, and their true ones."""

    rows: np.ndarray
    given: np.ndarray
    true: np.ndarray


@dataclass(frozen=True)
class Corrected:
    margins: np.ndarray
    """For each example, its label's corrected score less that of the best other class."""
    rivals: np.ndarray
    """That other class."""
    of_lessons: np.ndarray
    """The margin of each lesson's given class, going by the other lessons alone."""


def correct_guesses(labels: np.ndarray, lessons: Lessons, views: Views) -> Corrected:
    """A Gaussian process on the guesses' errors."""
    found = Corrected(np.empty(len(labels)), np.empty_like(labels), np.empty(len(lessons.rows)))
    guessed = views.guesses[lessons.rows].toarray()
    errors = np.eye(guessed.shape[1], dtype=np.float32)[lessons.true] - guessed
    for space in views.spaces:
        taught = space.features[lessons.rows], guessed, lessons.given
        inverse = np.linalg.inv(_likeness(taught, taught) + PENALTY * np.eye(len(errors)))
        weights = inverse @ errors
        left_out = guessed + errors - weights / np.diag(inverse)[:, None]
        is_unseen = np.isin(lessons.rows, space.unseen)
        found.of_lessons[is_unseen] = _margins(left_out, lessons.given)[0][is_unseen]
        pieces = len(space.unseen) * max(errors.shape) // CELLS_AT_ONCE + 1
        for rows in np.array_split(space.unseen, pieces):
            guesses = views.guesses[rows].toarray()
            likeness = _likeness((space.features[rows], guesses, labels[rows]), taught)
            scores = guesses + likeness @ weights
            found.margins[rows], found.rivals[rows] = _margins(scores, labels[rows])
    return found


def _likeness(some: tuple[np.ndarray, ...], others: tuple[np.ndarray, ...]) -> np.ndarray:
    """Each is features, guesses and labels."""
    likeness = np.exp(SHARPNESS * (some[0] @ others[0].T - 1))
    return (
        likeness + BY_GUESS * (some[1] @ others[1].T) + BY_LABEL * (some[2][:, None] == others[2])
    )


def _margins(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells = np.arange(len(labels)), labels
    own = scores[cells]
    scores[cells] = -np.inf
    return own - scores.max(axis=1), scores.argmax(axis=1)

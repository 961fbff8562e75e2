"""What is known of each example apart from its label. Nothing is trained or refitted for it."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.sparse import csr_array

from twotails.checks.evidence import Evidence
from twotails.checks.labels.given import Given
from twotails.checks.labels.sources import network_evidence
from twotails.checks.spaces import Space
from twotails.dynamics.own.testimony import Testimony

LONGEST_LEAD = 700  # Whose exponential is still finite.


@dataclass(frozen=True)
class Views:
    guesses: csr_array
    """Held-out probabilities, of shape (examples, classes) with the classes in sorted order."""
    spaces: list[Space]


def views_of(evidence: Evidence) -> Views:
    guesses = held_out_guesses(evidence)
    if "packed" in evidence.tables:
        return Views(guesses, evidence.spaces())
    count = len(evidence.examples)
    return Views(guesses, [Space(np.zeros((count, 0), np.float32), np.arange(count))])


def held_out_guesses(evidence: Evidence) -> csr_array:
    examples = evidence.examples
    if "held_out" in evidence.tables:
        runs = evidence.tables.runs("held_out")
        return network_evidence(examples["row_id"], examples["label"].nunique(), runs)
    given: Given = evidence.tables.require("given")
    opinion = given.held_out or cast(Testimony, given.recorded).early
    # Classes that are not listed have a lead of 0, and keep a probability of 0.
    odds = csr_array(opinion.leads.astype(np.float64).minimum(LONGEST_LEAD).expm1())
    return csr_array(odds / odds.sum(axis=1).clip(min=1e-12)[:, None])

"""What is known of each example apart from its label. No network is trained for it."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from twotails.checks.evidence import Evidence
from twotails.checks.labels.given import Given
from twotails.checks.labels.sources import network_evidence
from twotails.checks.probe import MOST_FITTED
from twotails.checks.spaces import Space
from twotails.data.labels import encode
from twotails.dynamics.own.testimony import Testimony
from twotails.dynamics.shortlists import needs_shortlists

LONGEST_LEAD = 700  # Whose exponential is still finite.


@dataclass(frozen=True)
class Views:
    guesses: csr_array
    """Held-out scores like probabilities, of shape (examples, sorted classes)."""
    spaces: list[Space]


def views_of(evidence: Evidence) -> Views:
    count, classes = len(evidence.examples), evidence.examples["label"].nunique()
    if "packed" not in evidence.tables:
        nowhere = Space(np.zeros((count, 0), np.float32), np.arange(count))
        return Views(held_out_guesses(evidence), [nowhere])
    spaces = evidence.spaces()
    if evidence.packed.kind != "features" or needs_shortlists(count, classes):
        return Views(held_out_guesses(evidence), spaces)
    return Views(_ridge_guesses(spaces[0].features, evidence.examples), spaces)


def _ridge_guesses(features: np.ndarray, examples: pd.DataFrame) -> csr_array:
    """A head has memorised some of the noise, so its errors carry over less to similar examples."""
    from sklearn.linear_model import Ridge  # Slow to import.

    labels, classes = encode(examples["label"])
    targets = np.eye(len(classes), dtype=np.float32)[labels]
    guesses = np.empty_like(targets)
    for fold in examples.groupby(["half", "fold"]).indices.values():
        others = np.random.default_rng(0).permutation(np.delete(np.arange(len(labels)), fold))
        seen = others[:MOST_FITTED]
        guesses[fold] = Ridge().fit(features[seen], targets[seen]).predict(features[fold])
    return csr_array(guesses)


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

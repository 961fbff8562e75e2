"""The user's own model as evidence about the labels: its probabilities, its recording, or both."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import logit

from twotails.checks.labels.sources import NETWORK_FLOOR, Sources
from twotails.dynamics.own.opinion import Opinion
from twotails.dynamics.own.testimony import Testimony
from twotails.dynamics.shortlists import needs_shortlists, shortlist

# The noise is fitted to this power of held-out probabilities. On their own scale it comes out too
# high for a model that is often sure and wrong, and on the log scale too low for human errors.
HELD_OUT_POWER = 0.25
# How far a recording's ranking follows the fitted differences between classes.
CLASS_SHARE = 0.5


@dataclass(frozen=True)
class Given:
    """Rows are the audit's examples, and columns its classes."""

    held_out: Opinion | None = None
    recorded: Testimony | None = None
    is_recorded: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=bool))
    times: pd.DataFrame | None = None
    curves: list[np.ndarray] = field(default_factory=list)
    """The label's probability while it is learnt and forgotten, of shape (epochs, examples)."""
    warnings: list[str] = field(default_factory=list)
    is_memorised: bool = False
    """Whether the model seems to know the labels by heart, so that its agreement shows nothing."""

    def take(self, rows: np.ndarray, classes: np.ndarray) -> "Given":
        """Only the opinions, and what they are worth."""
        return Given(
            self.held_out and self.held_out.take(rows, classes),
            self.recorded and self.recorded.take(rows, classes),
            is_memorised=self.is_memorised,
        )


@dataclass(frozen=True)
class GivenSources:
    """Stands in for `Sources`."""

    coarse: list[np.ndarray]
    fine: list[np.ndarray]
    shortlists: np.ndarray | None
    allows_ambiguity: bool = True

    def linear(self) -> list[np.ndarray]:
        return self.coarse

    def sharp(self) -> list[np.ndarray]:
        return self.fine


def given_sources(
    given: Given, labels: np.ndarray, others: Sources | GivenSources | None = None
) -> GivenSources:
    """With `others`, from the data, the result holds those too.

    Sources are weighted by how well they predict the labels, and a memorised one would outweigh
    any that is honest. So beside another source, a recording gives only what it saw first.
    """
    held_out, recorded = given.held_out, given.recorded
    opinions = [each for each in (held_out, recorded and recorded.overall) if each]
    listed = others.shortlists if others else _shortlists(labels, opinions)
    linear, sharp = (others.linear(), others.sharp()) if others else ([], [])
    if held_out:
        sharp.append(held_out.probabilities(labels, listed))
        linear.append(sharp[-1] ** HELD_OUT_POWER)
        sharp.append(np.log(sharp[-1] + NETWORK_FLOOR))
    if recorded:
        is_alone = not linear
        coarse, fine = (recorded.early, recorded.overall) if is_alone else (recorded.unseen,) * 2
        linear.append(coarse.probabilities(labels, listed))
        sharp.append(fine.probabilities(labels, listed))
        sharp.append(np.log(sharp[-1] + NETWORK_FLOOR))
    return GivenSources(linear, sharp, listed, not others or others.allows_ambiguity)


def _shortlists(labels: np.ndarray, opinions: list[Opinion]) -> np.ndarray | None:
    if not needs_shortlists(*opinions[0].leads.shape):
        return None
    return shortlist(labels, csr_array(sum(each.leads for each in opinions)))


def steady_ranking(p_mislabeled: pd.Series, margins: np.ndarray, classes: int) -> np.ndarray:
    """The same probabilities, dealt out again partly in the order of a recording's margins.

    The noise model learns which classes are mislabeled more often. In a recording that is mixed up
    with which classes are memorised sooner, and with two classes nothing tells these apart.
    """
    values = np.sort(p_mislabeled.to_numpy())
    log_odds = logit(p_mislabeled.to_numpy().clip(1e-12, 1 - 1e-12))
    by_margin = np.sort(log_odds)[_places(-margins)]
    share = CLASS_SHARE if classes > 2 else 0
    return values[_places(share * log_odds + (1 - share) * by_margin)]


def _places(scores: np.ndarray) -> np.ndarray:
    return scores.argsort(kind="stable").argsort()

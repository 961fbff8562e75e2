"""What the other examples say about each example's class, without its own label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from twotails.checks.labels.class_means import held_out_likeness
from twotails.checks.labels.ridge import SHARPNESSES, Refit, held_out_scores
from twotails.checks.spaces import Space
from twotails.data.labels import encode
from twotails.dynamics.curves import by_seed_and_half
from twotails.dynamics.ranks import unit_rank
from twotails.dynamics.shortlists import needs_shortlists, pick, shortlist
from twotails.errors import UserError
from twotails.store.stored import Stored
from twotails.store.tables.vectors import to_matrix

# A neighbour's vote falls by a factor of e over this share of the usual neighbour distance.
VOTE_REACH = 0.15
# Added before a logarithm: below these, a source cannot tell one small probability from another.
RIDGE_FLOOR, VOTE_FLOOR, NETWORK_FLOOR = 0.05, 0.02, 1e-4


@dataclass(frozen=True)
class Sources:
    """Each source has shape (examples, classes) and the scale of probabilities."""

    ridges: list[np.ndarray]
    votes: np.ndarray
    networks: np.ndarray
    likeness: np.ndarray
    """To each class's mean. Unlike the others, it is a log probability."""
    closeness: np.ndarray
    """Shape (examples, 1): from 0 for the example with the furthest neighbours, to 1."""
    shortlists: np.ndarray | None = None
    """With many classes, those that the columns stand for. One more column is for the rest."""
    allows_ambiguity: bool = True

    def linear(self) -> list[np.ndarray]:
        return [*self.ridges, self.votes, self.networks]

    def sharp(self) -> list[np.ndarray]:
        return [
            *self.ridges,
            *(np.log(ridge.clip(min=0) + RIDGE_FLOOR) for ridge in self.ridges),
            # Lets the fit believe the ridge less where the data is thin.
            self.ridges[0] * self.closeness,
            np.log(self.votes + VOTE_FLOOR),
            np.log(self.networks + NETWORK_FLOOR),
            self.likeness,
        ]


def gather_sources(
    examples: pd.DataFrame, spaces: list[Space], neighbours: pd.DataFrame, held_out: list[Stored]
) -> Sources:
    """`examples` holds each one's assignment and scores."""
    labels, classes = encode(examples["label"])
    votes, closeness = neighbour_evidence(labels, neighbours)
    del neighbours  # They are large, and the ridge needs the room.
    networks = network_evidence(examples["row_id"], len(classes), held_out)
    if not needs_shortlists(*votes.shape):
        ridges, likeness = ridge_evidence(examples, spaces), likeness_evidence(examples, spaces)
        return Sources(ridges, votes.toarray(), networks.toarray(), likeness, closeness)
    listed = shortlist(labels, votes + networks)
    of_listed = pick(networks, listed)
    # The networks' lists may lack the given label, whose probability was recorded in any case.
    of_listed[:, 0] = examples["held_out_confidence"]
    sources = [pick(votes, listed), of_listed, *ridge_evidence(examples, spaces, listed)]
    # Each source's scores add up to about 1, which gives the mean of the classes not listed.
    unlisted = len(classes) - listed.shape[1]
    by_votes, by_networks, *ridges = (
        np.column_stack([source, (1 - source.sum(axis=1)).clip(min=0) / unlisted])
        for source in sources
    )
    likeness = likeness_evidence(examples, spaces, listed)
    return Sources(ridges, by_votes, by_networks, likeness, closeness, listed)


def trust_for_judging(half: int, examples: pd.DataFrame) -> np.ndarray:
    """How far the training dynamics bear out each label, going by networks that never saw `half`.

    Trust that drew on a label would hand it back to the fit that is meant to judge it. So rows of
    `half` bring their held-out confidence, and the others their confidence while being learnt,
    which runs higher and is moved onto the same scale by rank.
    """
    trust = examples["held_out_confidence"].to_numpy(copy=True)
    is_other = (examples["half"] != half).to_numpy()
    if is_other.any():
        ranks = unit_rank(examples["confidence_a"].to_numpy()[is_other])
        trust[is_other] = np.quantile(trust[~is_other], ranks)
    return trust


def ridge_evidence(
    examples: pd.DataFrame, spaces: list[Space], shortlists: np.ndarray | None = None
) -> list[np.ndarray]:
    """Refits in which each label counts as much as it is trusted."""
    labels, classes = encode(examples["label"])
    columns = len(classes) if shortlists is None else shortlists.shape[1]
    scores = np.empty((len(SHARPNESSES), len(labels), columns), dtype=np.float32)
    for space in spaces:
        part = examples.iloc[space.unseen]
        folds = part.groupby(["half", "fold"]).indices
        refits = [
            Refit(trust_for_judging(half, part), [folds[key] for key in folds if key[0] == half])
            for half in part["half"].unique()
        ]
        listed = None if shortlists is None else shortlists[space.unseen]
        scores[:, space.unseen] = held_out_scores(
            space.unseen_features, labels[space.unseen], len(classes), refits, listed
        )
    return list(scores)


def likeness_evidence(
    examples: pd.DataFrame, spaces: list[Space], shortlists: np.ndarray | None = None
) -> np.ndarray:
    """All labels count alike: with many classes, a weak network's trust is mostly noise."""
    labels, classes = encode(examples["label"])
    columns = len(classes) if shortlists is None else shortlists.shape[1] + 1
    scores = np.empty((len(labels), columns), dtype=np.float32)
    for space in spaces:
        folds = list(examples.iloc[space.unseen].groupby(["half", "fold"]).indices.values())
        listed = None if shortlists is None else shortlists[space.unseen]
        scores[space.unseen] = held_out_likeness(
            space.unseen_features, labels[space.unseen], len(classes), folds, listed
        )
    return scores


def neighbour_evidence(labels: np.ndarray, pairs: pd.DataFrame) -> tuple[csr_array, np.ndarray]:
    """Each class's share of the neighbours' votes, and the closeness of the ten nearest."""
    voted_on, distances = pairs["query"].to_numpy(), pairs["distance"].to_numpy()
    nearest = np.full(len(labels), np.inf, dtype=np.float32)
    np.minimum.at(nearest, voted_on, distances)
    reach = max(VOTE_REACH * np.median(distances), 1e-6)
    weights = np.exp((nearest[voted_on] - distances) / reach)
    cells = voted_on, labels.astype(np.int32)[pairs["neighbour"]]
    votes = csr_array((weights, cells), shape=(len(labels), labels.max() + 1))
    usual = pairs[pairs["rank"] <= 10].groupby("query")["distance"].mean()
    shares = csr_array(votes / votes.sum(axis=1, dtype=np.float64)[:, None])
    return shares, unit_rank(-usual.loc[np.arange(len(labels))].to_numpy())[:, None]


def network_evidence(row_ids: pd.Series, classes: int, held_out: list[Stored]) -> csr_array:
    """Class probabilities from the networks of the other half, over all epochs and seeds."""
    if not held_out:
        raise UserError("give the held-out probabilities of both halves.")
    index, total = pd.Index(row_ids), csr_array((len(row_ids), classes))
    runs = np.zeros((len(row_ids), 1))
    for run in by_seed_and_half(held_out).values():
        table = run.arrow()
        values = to_matrix(table["probabilities"])
        columns = np.arange(classes) if table["classes"].null_count else to_matrix(table["classes"])
        rows = index.get_indexer(table["row_id"].to_numpy())
        cells = [each[rows >= 0].ravel() for each in np.broadcast_arrays(rows[:, None], columns)]
        total += csr_array((values[rows >= 0].ravel(), tuple(cells)), shape=total.shape)
        runs[rows[rows >= 0]] += 1
    return csr_array(total / runs)

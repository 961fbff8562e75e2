"""What the other examples say about each example's class, without its own label."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from twotails.data.labels import encode
from twotails.errors import UserError
from twotails.scores.ranks import unit_rank
from twotails.scores.ridge import SHARPNESSES, Refit, held_out_scores
from twotails.scores.spaces import Space
from twotails.tables.runs import HELD_OUT
from twotails.tables.vectors import to_matrix

# A neighbour's vote falls by a factor of e over this share of the usual neighbour distance.
VOTE_REACH = 0.15
# Added before a logarithm: below these, a source cannot tell one small probability from another.
RIDGE_FLOOR, VOTE_FLOOR, NETWORK_FLOOR = 0.05, 0.02, 1e-4


@dataclass(frozen=True)
class Evidence:
    """Each source has shape (examples, classes) and the scale of probabilities."""

    ridges: list[np.ndarray]
    votes: np.ndarray
    networks: np.ndarray
    closeness: np.ndarray
    """Shape (examples, 1): from 0 for the example with the furthest neighbours, to 1."""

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
        ]


def gather_evidence(
    examples: pd.DataFrame, spaces: list[Space], neighbours: pd.DataFrame, held_out: list[Path]
) -> Evidence:
    """`examples` holds each one's assignment and scores."""
    labels = encode(examples["label"])[0]
    nearest = neighbours[neighbours["rank"] <= 10].groupby("example_id")["distance"].mean()
    return Evidence(
        ridges=ridge_evidence(examples, spaces),
        votes=neighbour_votes(examples["example_id"], labels, neighbours),
        networks=network_evidence(examples["row_id"], held_out),
        closeness=unit_rank(-nearest.loc[examples["example_id"]].to_numpy())[:, None],
    )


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


def ridge_evidence(examples: pd.DataFrame, spaces: list[Space]) -> list[np.ndarray]:
    """Refits in which each label counts as much as it is trusted."""
    labels, classes = encode(examples["label"])
    targets = np.eye(len(classes), dtype=np.float32)[labels]
    scores = np.empty((len(SHARPNESSES), *targets.shape), dtype=np.float32)
    for space in spaces:
        part = examples.iloc[space.unseen]
        folds = part.groupby(["half", "fold"]).indices
        refits = [
            Refit(trust_for_judging(half, part), [folds[key] for key in folds if key[0] == half])
            for half in part["half"].unique()
        ]
        features = space.features[space.unseen]
        scores[:, space.unseen] = held_out_scores(features, targets[space.unseen], refits)
    return list(scores)


def neighbour_votes(
    example_ids: pd.Series, labels: np.ndarray, neighbours: pd.DataFrame
) -> np.ndarray:
    index = pd.Index(example_ids)
    voted_on, voters = (
        index.get_indexer(neighbours[key]) for key in ("example_id", "neighbour_id")
    )
    distances = neighbours["distance"]
    beyond_nearest = (distances - distances.groupby(voted_on).transform("min")).to_numpy()
    votes = np.zeros((len(labels), labels.max() + 1))
    reach = max(VOTE_REACH * distances.median(), 1e-6)
    np.add.at(votes, (voted_on, labels[voters]), np.exp(-beyond_nearest / reach))
    return votes / votes.sum(axis=1, keepdims=True)


def network_evidence(row_ids: pd.Series, held_out: list[Path]) -> np.ndarray:
    """Class probabilities from the networks of the other half, over all epochs and seeds."""
    index, total = pd.Index(row_ids), None
    for path in sorted(held_out):
        table = HELD_OUT.read_arrow(path)
        rows, probabilities = (
            index.get_indexer(table["row_id"].to_numpy()),
            to_matrix(table["probabilities"]),
        )
        if total is None:
            total = np.zeros((len(index), probabilities.shape[1]))
        total[rows[rows >= 0]] += probabilities[rows >= 0]
    if total is None:
        raise UserError("give the held-out probabilities of both halves.")
    return total / total.sum(axis=1, keepdims=True)

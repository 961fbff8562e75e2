"""What boosted trees make of each row of a table, without its own label."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier

from twotails.checks.evidence import Evidence
from twotails.checks.labels.given import GivenSources
from twotails.checks.labels.sources import NETWORK_FLOOR, Sources
from twotails.data.halves import FOLDS_PER_HALF
from twotails.data.labels import encode
from twotails.modalities.registry import modality_of

# Each round grows a tree for every class, so past a few classes the folds are joined in twos.
FEW_CLASSES, MOST_CLASSES = 5, 100
FEWEST_IN_CLASS = 5
BELOW_ALL_RANKS = -1
# Rows x columns x classes of one fit. Past it a sample is fitted, of no fewer rows than these.
MOST_WORK, FEWEST_ROWS = 10_000_000, 10_000
FEWEST_ROUNDS, MOST_ROUNDS, PATIENCE = 30, 300, 10


def with_trees(sources: Sources, evidence: Evidence) -> Sources | GivenSources:
    """Unchanged where the inputs are not for trees, or the classes are too many."""
    examples, tables = evidence.examples, evidence.tables
    labels, classes = encode(examples["label"])
    if sources.shortlists is not None or len(classes) > MOST_CLASSES:
        return sources
    columns = modality_of(tables["inputs"].notes).columns_for_trees(tables["inputs"])
    if columns is None:
        return sources
    folds = examples["fold"].to_numpy()
    if len(classes) > FEW_CLASSES:
        folds = folds % FOLDS_PER_HALF
    trees = held_out_trees(columns.loc[examples["example_id"]], labels, folds)
    spread = [_spread(source) for source in (trees, *sources.ridges)]
    sharp = [*sources.sharp(), trees, np.log(trees + NETWORK_FLOOR), spread[0]]
    # A table's label is mostly an outcome, and one that goes against the odds is no near miss.
    return GivenSources(spread, sharp, None, allows_ambiguity=False)


def _spread(source: np.ndarray) -> np.ndarray:
    """Each class's ranks as a normal distribution, for fitting the noise.

    Classes overlap in a table, and probabilities that were fitted to its labels explain the wrong
    ones as more overlap. These go on rising where the labels' agreement levels off, which only
    noise explains.
    """
    return ndtri(rankdata(source, axis=0) / (len(source) + 1))


def held_out_trees(columns: pd.DataFrame, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each fold is predicted from the others. Columns of integers are categories."""
    classes, shuffled = labels.max() + 1, np.random.default_rng(0).permutation(len(labels))
    most_rows = max(MOST_WORK // (columns.shape[1] * classes), FEWEST_ROWS)
    # scikit-learn fails where all of a column's fitted values are missing.
    values = columns.fillna(BELOW_ALL_RANKS).to_numpy(np.float32)
    is_category = [each.kind == "i" for each in columns.dtypes]
    probabilities, rounds = np.zeros((len(labels), classes), dtype=np.float32), 0
    for fold in np.unique(folds):
        held_out, fitted = np.flatnonzero(folds == fold), shuffled[folds[shuffled] != fold]
        fitted = fitted[:most_rows]
        fitted = fitted[np.bincount(labels[fitted])[labels[fitted]] >= FEWEST_IN_CLASS]
        if len(np.unique(labels[fitted])) < 2:
            probabilities[held_out] = 1 / classes
            continue
        trees = HistGradientBoostingClassifier(
            categorical_features=is_category,
            max_leaf_nodes=15,
            min_samples_leaf=int(np.clip(len(fitted) // (5 * classes), 2, 20)),
            l2_regularization=5,
            max_features=0.5,
            validation_fraction=0.25,
            n_iter_no_change=PATIENCE,
            random_state=int(fold),
        )
        if not rounds:  # More rounds than held-out rows bear out would learn the wrong labels.
            trees.set_params(max_iter=MOST_ROUNDS, early_stopping=True)
            rounds = max(trees.fit(values[fitted], labels[fitted]).n_iter_, FEWEST_ROUNDS)
        trees.set_params(max_iter=rounds, early_stopping=False).fit(values[fitted], labels[fitted])
        probabilities[np.ix_(held_out, trees.classes_)] = trees.predict_proba(values[held_out])
    return probabilities

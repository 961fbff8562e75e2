"""Labels, read alike in every stage."""

import numpy as np
import pandas as pd


def encode(labels: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each label's class number, and the classes' spellings in sorted order."""
    codes, classes = pd.factorize(labels, sort=True)
    return codes.astype(np.int64), np.asarray(classes, dtype=object)


def answers(test_examples: pd.DataFrame) -> pd.Series:
    """What a prediction is held against, by example id: the true label where that is known."""
    test = test_examples.set_index("example_id")
    return test["true_label"].fillna(test["label"])


def rows_of_each(labels: np.ndarray) -> list[np.ndarray]:
    """The positions of the rows of each class, for labels as `encode` gives them."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def as_test_ids(ids: pd.Series) -> pd.Series:
    """A test example's id where it stands beside the data's."""
    return ids.where(ids.str.lower().str.startswith("test/"), "test/" + ids)

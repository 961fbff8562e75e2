"""Labels as class numbers. Every stage numbers them alike: by sorted spelling."""

import numpy as np
import pandas as pd


def encode(labels: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each label's class number, and the classes' spellings."""
    codes, classes = pd.factorize(labels, sort=True)
    return codes.astype(np.int64), np.asarray(classes, dtype=object)

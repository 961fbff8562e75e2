"""Consistency scores (Jiang, Zhang, Talwar and Mozer, 2020), from held-out accuracy."""

import pandas as pd


def estimate_cscores(hits: pd.DataFrame) -> pd.DataFrame:
    """The C-scores table, from the subset hits of all rounds. Low means atypical."""
    means = hits.groupby("example_id", sort=False)[["is_correct", "confidence"]].mean()
    return means.rename(columns={"is_correct": "cscore"}).reset_index()


def cscore_ranks(cscores: pd.DataFrame) -> pd.Series:
    """By example, from 0 to 1. A few rounds give few distinct scores, so confidence breaks ties."""
    return cscores.set_index("example_id").groupby(["cscore", "confidence"]).ngroup().rank(pct=True)


def agreement(cscores: pd.DataFrame, examples: pd.DataFrame) -> float | None:
    """Spearman's rank correlation with the C-scores that came with the data, if any did."""
    published = examples.set_index("example_id")["cscore"].dropna()
    if published.nunique() < 2:
        return None
    return float(published.corr(cscore_ranks(cscores), method="spearman"))

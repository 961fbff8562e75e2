"""Which of a row's values say most about the class, each taken by itself."""

import numpy as np
import pandas as pd

RANGES = 10
# So many rows of the usual mix are added to those that share a value, so that a few tell little.
PRIOR_ROWS = 10


class TellingValues:
    def __init__(self, codes: pd.DataFrame, labels: pd.Series) -> None:
        """Both are by id. A number, coded as a rank from 0 to 1, counts by the range it lies in."""
        numbers = codes.select_dtypes(float)
        ranges = (numbers * RANGES).clip(upper=RANGES - 1).fillna(RANGES)
        self.groups = pd.concat([ranges, codes.drop(columns=ranges.columns)], axis=1).astype(
            np.uint8
        )
        labels = labels[labels.index.isin(codes.index)]
        self.told = {
            name: _told_by(groups, labels) for name, groups in self.groups.loc[labels.index].items()
        }

    def of(self, example_id: str) -> dict[str, str]:
        """Its columns, the most telling first, with the class that such values point to."""
        groups = self.groups.loc[example_id].items()
        told = {str(name): self.told[name].get(group, (0, "")) for name, group in groups}
        return {name: told[name][1] for name in sorted(told, key=lambda name: -told[name][0])}


def _told_by(groups: pd.Series, labels: pd.Series) -> dict[int, tuple[float, str]]:
    """For each group, how far its labels depart from the usual mix, and towards which."""
    counts = labels.groupby([groups.to_numpy(), labels.to_numpy()]).size().unstack(fill_value=0)
    usual, told = counts.sum().to_numpy() / len(labels), {}
    for group, own in zip(counts.index, counts.to_numpy(), strict=True):
        shares = (own + PRIOR_ROWS * usual) / (own.sum() + PRIOR_ROWS)
        departures = shares * np.log(shares / usual)
        top = departures.argmax()
        note = f"{own[top] / own.sum():.0%} are “{counts.columns[top]}”"
        told[group] = departures.sum(), note if own.sum() >= PRIOR_ROWS else ""
    return told

"""A reviewer's word stands above the audit's."""

import pandas as pd

from twotails.checks.reviewed.reviews import DROPPED, EARLIER, KEPT, RELABELLED


def unreviewed(examples: pd.DataFrame) -> pd.DataFrame:
    """The cut and what it promises are about these."""
    return examples[examples["review"].isna()]


def overrule(verdicts: pd.DataFrame, actions: dict[str, str]) -> pd.DataFrame:
    """`verdicts` has the columns of the revised table too."""
    table, review = verdicts.copy(), verdicts["review"]
    is_kept, told = review.isin([KEPT, EARLIER]), ["verdict", "reason"]
    is_raised = table["verdict"].isin(["mislabeled", "undetermined"])
    table.loc[is_kept & is_raised, told] = "complex", "it looks like another class, but was kept"
    table.loc[review == RELABELLED, told] = "mislabeled", "relabelled in review"
    table.loc[review == DROPPED, told] = "undetermined", "dropped in review"
    table["is_doubted"] &= review.isna()
    table["action"] = table["verdict"].map(actions)
    chosen = table["rival_label"].where(review == RELABELLED, table["label"])
    return table.assign(suggested_label=table["suggested_label"].where(review.isna(), chosen))

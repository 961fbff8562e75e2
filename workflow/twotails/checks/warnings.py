"""Say where the verdicts rest on little evidence."""

import pandas as pd

from twotails.checks.labels.posterior import WEAK_MODEL_ERROR
from twotails.checks.outliers import STRAY
from twotails.store.tables.table import Notes

FEW_EXAMPLES = 200


def warn_of_thin_evidence(
    verdicts: pd.DataFrame,
    split_a_runs: list[Notes],
    own_error: float,
    remedy: str = "`model.backbone`",
) -> list[str]:
    warnings = list(dict.fromkeys(each for run in split_a_runs for each in run.get("warnings", [])))
    if own_error > WEAK_MODEL_ERROR:
        warnings.append(
            f"The model is weak on this data: it expects to get {own_error:.0%} of the classes "
            "wrong itself, and some of those mistakes will pass for wrong labels. Review the "
            f"suspects before you change them, or choose a stronger {remedy}."
        )
    if unfitted := [run["accuracy"] for run in split_a_runs if not run["is_fitted"]]:
        warnings.append(
            f"Split A was not fitted in {len(unfitted)} of {len(split_a_runs)} runs: the network "
            f"learnt as little as {min(unfitted):.1%} of its own training labels, and the rest "
            "have no forgetting time. Unless duplicates conflict, raise `split_a.epochs`."
        )
    if len(verdicts) < FEW_EXAMPLES:
        warnings.append(
            f"With only {len(verdicts)} examples, the probabilities and the interval may be too "
            "sure. Review the suspects before you change them."
        )
    for doubt, count in verdicts["doubt"].value_counts().drop(STRAY, errors="ignore").items():
        warnings.append(f"{count:,} example(s) undetermined: {doubt}.")
    return warnings

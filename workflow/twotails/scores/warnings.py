"""Say where the verdicts rest on little evidence."""

import pandas as pd

from twotails.tables.table import Notes

FEW_EXAMPLES = 200


def warn_of_thin_evidence(verdicts: pd.DataFrame, split_a_runs: list[Notes]) -> list[str]:
    warnings = []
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
    for doubt, count in verdicts["doubt"].value_counts().items():
        warnings.append(f"{count:,} example(s) undetermined: {doubt}.")
    return warnings

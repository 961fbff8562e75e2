"""Say where the verdicts rest on little evidence."""

import pandas as pd

from twotails.tables.table import Notes

FEW_EXAMPLES = 200


def warn_of_thin_evidence(verdicts: pd.DataFrame, split_a_runs: list[Notes]) -> list[str]:
    warnings = []
    if unfitted := [run["accuracy"] for run in split_a_runs if not run["is_fitted"]]:
        warnings.append(
            f"Split A was not fitted in {len(unfitted)} of {len(split_a_runs)} runs (training "
            f"accuracy as low as {min(unfitted):.1%}). What is never learnt has no forgetting "
            "time. Raise `split_a.epochs` or `model.width`."
        )
    if len(verdicts) < FEW_EXAMPLES:
        warnings.append(f"With only {len(verdicts)} examples, every probability is rough.")
    for doubt, count in verdicts["doubt"].value_counts().items():
        warnings.append(f"{count:,} example(s) undetermined: {doubt}.")
    return warnings

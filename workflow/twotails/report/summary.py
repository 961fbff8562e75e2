"""What an experiment found, in a few plain lines."""

from pathlib import Path

import pandas as pd

from twotails.tables.table import Notes


def summarise(
    name: str,
    tables: dict[str, pd.DataFrame],
    *,
    findings: Notes,
    reading: Notes,
    skipped: int,
    folder: Path,
) -> str:
    counts = tables["verdict_counts"].set_index("verdict")
    found = ", ".join(
        f"{count:,} {verdict}" for verdict, count in counts["examples"].items() if count
    )
    lines = [f"{counts['examples'].sum():,} examples: {found}."]
    if not tables["detection"].empty:
        auroc = tables["detection"].set_index("score").loc["p_mislabeled", "auroc"]
        wrong = counts["truly_mislabeled"]
        lines.append(
            f"Against the truth: {wrong['mislabeled']:,} of the {wrong.sum():,} wrong labels are "
            f"called mislabeled, and p_mislabeled has an AUROC of {auroc:.3f}."
        )
    if not tables["accuracy"].empty:
        means = tables["accuracy"].groupby("policy", sort=False)["test_accuracy"].mean()
        by_policy = ", ".join(f"{policy} {mean:.1%}" for policy, mean in means.items())
        lines.append(f"Test accuracy by augmentation policy: {by_policy}.")
    if skipped:
        lines.append(f"{skipped:,} input(s) were left out: see skipped.parquet.")
    lines += [f"Warning: {warning}" for warning in reading["warnings"] + findings["warnings"]]
    lines.append(f"Results are in {folder}: start with verdicts.parquet, figures/ and tables/.")
    return "\n  ".join([name, *lines]) + "\n"

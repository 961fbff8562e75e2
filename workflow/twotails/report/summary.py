"""What an experiment found, in a few plain lines."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from twotails.store.tables.table import Notes


def summarise(name: str, tables: dict[str, pd.DataFrame], findings: Notes, folder: Path) -> str:
    """`findings` are the notes of the verdicts table, with the warnings of every stage."""
    counts = tables["verdict_counts"].set_index("verdict")["examples"]
    found = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items() if count)
    lines = [
        f"{counts.sum():,} examples: {found}.",
        *_estimates(findings, tables["confusions"]),
        *_measurements(tables),
    ]
    if findings["proof"]:
        lines.append(findings["proof"])
    if conflicts := tables["conflicts"]["first_id"].nunique():
        lines.append(f"{conflicts:,} set(s) of duplicates differ in label: see conflicts.parquet.")
    if skipped := len(tables["skipped"]):
        lines.append(f"{skipped:,} input(s) were left out: see skipped.parquet.")
    lines += [f"Warning: {warning}" for warning in findings["warnings"]]
    lines.append(f"Results are in {folder}: open report.html, or read verdicts.parquet.")
    return "\n  ".join([name, *lines]) + "\n"


def _estimates(findings: Notes, confusions: pd.DataFrame) -> Iterator[str]:
    if findings["noise_rate"] is not None:
        low, high = findings["noise_rate_interval"]
        rate = findings["noise_rate"]
        yield f"About {rate:.1%} of the labels are wrong ({low:.1%} to {high:.1%})."
    if findings["expected_precision"] is not None:
        yield (
            f"Expect {findings['expected_precision']:.0%} of those called mislabeled to be wrong, "
            f"and to be {findings['expected_recall']:.0%} of all the wrong labels."
        )
    if not confusions.empty:
        pairs = [
            f"{pair.true_label!r} labelled {pair.label!r} (about {pair.expected:.0f})"
            for pair in confusions.head(3).itertuples()
        ]
        yield f"Most confused: {', '.join(pairs)}."


def _measurements(tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    if not tables["detection"].empty:
        auroc = tables["detection"].set_index("score").loc["p_mislabeled", "auroc"]
        wrong = tables["verdict_counts"].set_index("verdict")["truly_mislabeled"]
        yield (
            f"Against the truth: {wrong['mislabeled']:,} of the {wrong.sum():,} wrong labels are "
            f"called mislabeled, and p_mislabeled has an AUROC of {auroc:.3f}."
        )
    if "self_check" in tables:
        planted = tables["self_check"].set_index("verdict")["truly_noisy"]
        yield (
            f"Self-check: of {planted.sum():,} labels flipped in a copy, {planted['mislabeled']:,} "
            f"were found ({planted['mislabeled'] / max(planted.sum(), 1):.0%})."
        )
    if not tables["accuracy"].empty:
        means = tables["accuracy"].groupby("policy", sort=False)["test_accuracy"].mean()
        by_policy = ", ".join(f"{policy} {mean:.1%}" for policy, mean in means.items())
        yield f"Test accuracy by augmentation policy: {by_policy}."

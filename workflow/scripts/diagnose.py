"""Give each example a verdict."""

from pathlib import Path

from twotails.checks.duplicates import find_conflicts
from twotails.checks.verdicts import choose_cut, diagnose, expected_precision_and_recall
from twotails.checks.warnings import warn_of_thin_evidence
from twotails.config.experiment import StageSettings
from twotails.dynamics.vog_ranks import final_vog
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS, CONFLICTS, DUPLICATES, PACKED
from twotails.store.tables.scores import POSTERIORS, RARITY, SCORES, VERDICTS


def main(
    settings: StageSettings,
    *,
    assignments: Path,
    packed: Path,
    duplicates: Path,
    scores: Path,
    vog: Path,
    posteriors: Path,
    rarity: Path,
    verdicts: Path,
    conflicts: Path,
) -> None:
    rows = ASSIGNMENTS.read(assignments)
    finals = final_vog(vog, rows)
    split_a_vog = finals[(finals["run"] == "split_a") & (finals["target"] == settings.vog.target)]
    examples = rows.drop_duplicates("example_id")
    for part in (
        SCORES.read(scores),
        POSTERIORS.read(posteriors),
        RARITY.read(rarity),
        split_a_vog,
    ):
        examples = examples.merge(part, on="example_id", validate="1:1")

    table = diagnose(examples, settings.verdicts)
    findings = POSTERIORS.notes(posteriors) | expected_precision_and_recall(table)
    fits, own_error = SCORES.notes(scores)["split_a"], findings.get("own_error") or 0
    warnings = PACKED.notes(packed)["warnings"] + warn_of_thin_evidence(table, fits, own_error)
    cut = choose_cut(table["p_mislabeled"], settings.verdicts)
    VERDICTS.write(verdicts, table, findings | {"mislabeled_cut": cut, "warnings": warnings})
    CONFLICTS.write(conflicts, find_conflicts(DUPLICATES.read(duplicates), examples))


if __name__ == "__main__":
    run_stage(main)

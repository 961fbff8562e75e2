"""Plant any noise, deal the rows into two halves, and put the truth in a table of its own."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.data.cscores import cscore_ranks
from twotails.data.halves import assign, keys_of_units
from twotails.data.stratify import stratify, tell_truth
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS, CSCORES, DUPLICATES, EXAMPLES, TRUTH


def main(
    settings: StageSettings,
    *,
    examples: Path,
    duplicates: Path,
    assignments: Path,
    truth: Path,
    cscores: Path | None = None,
) -> None:
    table = EXAMPLES.read(examples)
    if cscores:
        table["cscore"] = table["example_id"].map(cscore_ranks(CSCORES.read(cscores)))
    rows = stratify(table, settings.stratify)
    together = keys_of_units(rows, DUPLICATES.read(duplicates))
    ASSIGNMENTS.write(assignments, assign(rows, together, settings.stratify.seed))

    known = tell_truth(rows)
    if settings.stratify.kind == "none":
        known = known[table["true_label"].notna()]
    TRUTH.write(truth, known, {"planted": settings.stratify.kind})


if __name__ == "__main__":
    run_stage(main)

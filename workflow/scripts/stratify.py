"""Plant any noise, deal the rows into two halves, and put the truth in a table of its own."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.data.halves import assign
from twotails.data.stratify import stratify, tell_truth
from twotails.stage import run_stage
from twotails.tables.data import ASSIGNMENTS, DUPLICATES, EXAMPLES, TRUTH


def main(
    settings: StageSettings, *, examples: Path, duplicates: Path, assignments: Path, truth: Path
) -> None:
    table = EXAMPLES.read(examples)
    rows = stratify(table, settings.stratify)
    sets = DUPLICATES.read(duplicates).set_index("example_id")["first_id"]
    together = [rows["example_id"], rows["group"], sets.reindex(rows["example_id"])]
    ASSIGNMENTS.write(assignments, assign(rows, together, settings.stratify.seed))

    known = tell_truth(rows)
    if settings.stratify.kind == "none":
        known = known[table["true_label"].notna()]
    TRUTH.write(truth, known, {"planted": settings.stratify.kind})


if __name__ == "__main__":
    run_stage(main)

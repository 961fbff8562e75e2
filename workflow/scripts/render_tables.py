"""Write each evaluation table as Markdown and LaTeX beside it, and a summary in plain words."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.report.summary import summarise
from twotails.report.text_tables import write_as_text
from twotails.store.files import write_text
from twotails.store.tables.data import CONFLICTS, EXAMPLES, SKIPPED
from twotails.store.tables.evaluation import ACCURACY, DETECTION, PROOF, SEPARATION, VERDICT_COUNTS
from twotails.store.tables.scores import CONFUSIONS, VERDICTS


def main(
    settings: StageSettings,
    *,
    examples: Path,
    skipped: Path,
    verdicts: Path,
    detection: Path,
    verdict_counts: Path,
    accuracy: Path,
    separation: Path,
    proof: Path,
    confusions: Path,
    conflicts: Path,
    summary: Path,
    self_check: Path | None = None,
) -> None:
    files = [
        (DETECTION, detection),
        (VERDICT_COUNTS, verdict_counts),
        (ACCURACY, accuracy),
        (SEPARATION, separation),
        (PROOF, proof),
    ]
    tables = {kind.name: kind.read(path) for kind, path in files}
    tables["confusions"] = CONFUSIONS.read(confusions)
    for name, table in tables.items():
        write_as_text(table, detection.with_name(name))
    tables["skipped"] = SKIPPED.read(skipped)
    tables["conflicts"] = CONFLICTS.read(conflicts)
    if self_check:
        tables["self_check"] = VERDICT_COUNTS.read(self_check)
    findings = VERDICTS.notes(verdicts) | {"proof": PROOF.notes(proof)["conclusion"]}
    findings["warnings"] = EXAMPLES.notes(examples)["warnings"] + findings["warnings"]
    write_text(summary, summarise(settings.name, tables, findings, summary.parent))


if __name__ == "__main__":
    run_stage(main)

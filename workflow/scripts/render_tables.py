"""Write each evaluation table as Markdown beside it, and a summary in plain words."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.files import write_text
from twotails.report.markdown import to_markdown
from twotails.report.summary import summarise
from twotails.stage import run_stage
from twotails.tables.data import CONFLICTS, EXAMPLES, SKIPPED
from twotails.tables.evaluation import ACCURACY, DETECTION, PROOF, SEPARATION, VERDICT_COUNTS
from twotails.tables.scores import CONFUSIONS, VERDICTS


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
    for kind, path in files:
        write_text(path.with_suffix(".md"), to_markdown(tables[kind.name]))
    tables["skipped"] = SKIPPED.read(skipped)
    tables["confusions"] = CONFUSIONS.read(confusions)
    tables["conflicts"] = CONFLICTS.read(conflicts)
    if self_check:
        tables["self_check"] = VERDICT_COUNTS.read(self_check)
    findings = VERDICTS.notes(verdicts) | {"proof": PROOF.notes(proof)["conclusion"]}
    findings["warnings"] = EXAMPLES.notes(examples)["warnings"] + findings["warnings"]
    write_text(summary, summarise(settings.name, tables, findings, summary.parent))


if __name__ == "__main__":
    run_stage(main)

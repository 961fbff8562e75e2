"""Write report.html, with as many of the most relevant examples as fit."""

import json
from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.report.page.cards import build_gallery
from twotails.report.page.document import render
from twotails.report.page.facts import describe_examples, describe_run
from twotails.report.page.figures import embed_figures
from twotails.report.page.overview import cut_off_stops, first_conflicts, packed_fingerprints
from twotails.report.page.selection import most_relevant_first
from twotails.review.fingerprints import with_fingerprints
from twotails.store.files import write_text
from twotails.store.tables.data import ASSIGNMENTS, CONFLICTS, EXAMPLES, SKIPPED
from twotails.store.tables.evaluation import PROOF
from twotails.store.tables.scores import CONFUSIONS, POSTERIORS, VERDICTS

MOST_BYTES = 23_000_000  # Under the 25 MB that mail servers take.


def main(
    settings: StageSettings,
    *,
    record: Path,
    examples: Path,
    inputs: Path,
    skipped: Path,
    assignments: Path,
    split_a: list[Path],
    split_b: list[Path],
    neighbours: Path,
    posteriors: Path,
    confusions: Path,
    conflicts: Path,
    verdicts: Path,
    figures: Path,
    page: Path,
    proof: Path | None = None,
) -> None:
    judged, findings = with_fingerprints(VERDICTS.read(verdicts), inputs), VERDICTS.notes(verdicts)
    conflicting = CONFLICTS.read(conflicts)
    facts = describe_run(json.loads(record.read_bytes()), EXAMPLES.notes(examples), findings)
    facts |= describe_examples(
        judged, CONFUSIONS.read(confusions), conflicting, SKIPPED.read(skipped)
    )
    facts["figures"] = embed_figures(figures, judged)
    facts["proof"] = PROOF.read(proof).to_dict("records") if proof else []
    facts["conclusion"] = PROOF.notes(proof).get("conclusion", "") if proof else ""

    listed = first_conflicts(conflicting)
    data = {
        "kind": facts["kind"],
        "counts": facts["counts"],
        "classes": sorted(judged["label"].unique()),
        "cut": findings["mislabeled_cut"],
        "stops": cut_off_stops(judged, findings["mislabeled_cut"]),
        "fingerprints": packed_fingerprints(judged),
        "conflicts": [
            members[["example_id", "label"]].to_numpy().tolist()
            for _, members in listed.groupby("first_id", sort=False)
        ],
    }
    rows = ASSIGNMENTS.read(assignments, ["example_id", "row_id", "half"])
    candidates = (
        most_relevant_first(judged, listed)
        .merge(POSTERIORS.read(posteriors, ["example_id", "rival_label"]))
        .merge(rows.drop_duplicates("example_id"))
    )
    data |= build_gallery(
        candidates,
        judged.set_index("example_id")["label"],
        inputs=inputs,
        neighbours=neighbours,
        split_a=split_a,
        split_b=split_b,
        most_bytes=MOST_BYTES - len(render(facts | {"cards": 0}, data).encode()),
    )
    write_text(page, render(facts | {"cards": len(data["cards"])}, data))


if __name__ == "__main__":
    run_stage(main)

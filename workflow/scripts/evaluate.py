"""Measure the scores and the verdicts against the truth."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.evaluation import measures
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS, TRUTH
from twotails.store.tables.evaluation import DETECTION, VERDICT_COUNTS
from twotails.store.tables.scores import SCORES, VERDICTS


def main(
    settings: StageSettings,
    *,
    truth: Path,
    assignments: Path,
    scores: Path,
    vog: Path,
    verdicts: Path,
    detection: Path,
    verdict_counts: Path,
) -> None:
    known, rows = TRUTH.read(truth), ASSIGNMENTS.read(assignments)
    judged = VERDICTS.read(verdicts)
    suspicion = measures.suspicion_scores(judged, SCORES.read(scores), vog, rows)
    DETECTION.write(detection, measures.detection(suspicion, known))
    VERDICT_COUNTS.write(verdict_counts, measures.verdict_counts(judged, known))


if __name__ == "__main__":
    run_stage(main)

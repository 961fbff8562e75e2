"""Draw the figures into one folder."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.evaluation.measures import vog_by_stratum
from twotails.pipeline.stage import run_stage
from twotails.report.gallery import draw_galleries
from twotails.report.style import save_figures, use_style
from twotails.report.time_map import draw_time_map
from twotails.report.vog_by_epoch import draw_vog_by_epoch, sketch_ranks
from twotails.store.tables.data import ASSIGNMENTS, TRUTH
from twotails.store.tables.scores import VERDICTS


def main(
    settings: StageSettings,
    *,
    truth: Path,
    inputs: Path,
    assignments: Path,
    vog: Path,
    verdicts: Path,
    figures: Path,
) -> None:
    judged, known = VERDICTS.read(verdicts), TRUTH.read(truth)
    ranks = sketch_ranks(vog_by_stratum(vog, ASSIGNMENTS.read(assignments), known))
    use_style()
    drawn = {"learning_vs_forgetting": draw_time_map(judged, known)}
    drawn |= draw_galleries(judged, inputs, size=settings.figures.gallery_size)
    if not ranks.empty:
        drawn["vog_by_epoch"] = draw_vog_by_epoch(ranks)
    save_figures(drawn, figures, settings.figures)


if __name__ == "__main__":
    run_stage(main)

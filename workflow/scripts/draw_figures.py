"""Draw the figures into one folder."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.evaluation.measures import vog_by_stratum
from twotails.pipeline.stage import run_stage
from twotails.report.gallery import draw_galleries
from twotails.report.style import house_style, save_figures
from twotails.report.time_map import draw_time_map
from twotails.report.vog_by_epoch import draw_vog_by_epoch, sketch_ranks
from twotails.store.stored import InFile


@house_style()
def main(
    settings: StageSettings,
    *,
    truth: InFile,
    inputs: InFile,
    assignments: InFile,
    vog: InFile,
    verdicts: InFile,
    figures: Path,
) -> None:
    judged, known = verdicts.read(), truth.read()
    ranks = sketch_ranks(vog_by_stratum(vog, assignments.read(), known))
    drawn = {"learning_vs_forgetting": draw_time_map(judged, known)}
    drawn |= draw_galleries(judged, inputs, size=settings.figures.gallery_size)
    if not ranks.empty:
        drawn["vog_by_epoch"] = draw_vog_by_epoch(ranks)
    save_figures(drawn, figures, settings.figures)


if __name__ == "__main__":
    run_stage(main)

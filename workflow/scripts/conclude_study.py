"""Test a study's claims, and write its tables and figures. Its experiments lie beside it."""

from importlib import import_module
from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.errors import UserError
from twotails.pipeline.stage import run_stage
from twotails.report.style import house_style, save_figures
from twotails.report.text_tables import write_as_text
from twotails.store.files import atomic
from twotails.store.tables.studies import CLAIMS, SIMULATION
from twotails.studies.results import open_results


@house_style()
def main(
    settings: StageSettings,
    *,
    tables: Path,
    figures: Path,
    simulation: Path | None = None,
) -> None:
    if settings.study.name is None:
        raise UserError("the settings must name the study, as `study.name`.")
    study = import_module(f"twotails.studies.{settings.study.name.replace('-', '_')}")
    found = study.conclude(
        SIMULATION.read(simulation) if simulation else open_results(settings, tables.parents[1])
    )
    judged = found.judge()
    if judged.empty:
        raise UserError("these experiments test none of the study's claims. Start from its preset.")
    notes = {CLAIMS: {"captions": [[each.name, each.caption] for each in found.exhibits]}}
    with atomic(tables) as draft:
        for table, rows in (found.tables | {CLAIMS: judged}).items():
            file = draft / f"{table.name}.parquet"
            table.write(file, rows, notes.get(table))
            write_as_text(table.read(file), file)
    drawn = {each.name: each.figure for each in found.exhibits}
    save_figures(drawn, figures, settings.study.figures)


if __name__ == "__main__":
    run_stage(main)

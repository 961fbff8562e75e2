"""Test a study's claims, and write its tables and figures. Its experiments lie beside it."""

from importlib import import_module
from pathlib import Path

import pandas as pd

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
    if not found.claims:
        raise UserError("these experiments test none of the study's claims. Start from its preset.")
    judged = pd.DataFrame([claim.judge() for claim in found.claims])
    with atomic(tables) as draft:
        for table, rows in (found.tables | {CLAIMS: judged}).items():
            file = draft / f"{table.name}.parquet"
            table.write(file, rows)
            write_as_text(table.read(file), file)
    save_figures(found.figures, figures, settings.study.figures)


if __name__ == "__main__":
    run_stage(main)

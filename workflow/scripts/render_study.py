"""Write a study's report.html, and its outcomes in plain words."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.store.files import write_text
from twotails.store.tables.studies import CLAIMS
from twotails.studies.page import render_page, summarise


def main(
    settings: StageSettings, *, tables: Path, figures: Path, summary: Path, page: Path
) -> None:
    claims = CLAIMS.read(tables / "claims.parquet")
    write_text(page, render_page(settings, claims, tables, figures))
    write_text(summary, summarise(settings, claims, summary.parent))


if __name__ == "__main__":
    run_stage(main)

"""A study's report and summary."""

from pathlib import Path

import pandas as pd

from twotails.config.base import Settings
from twotails.config.experiment import StageSettings
from twotails.report.page.document import render_static
from twotails.report.page.figures import embed_pngs
from twotails.report.page.overview import flatten
from twotails.store.tables.studies import SHOWN

MADE_UP = "The data is made up, so these outcomes say nothing about the papers."


def render_page(settings: StageSettings, claims: pd.DataFrame, tables: Path, figures: Path) -> str:
    shown = {
        heading: table.read(file).dropna(axis="columns", how="all")
        for table, heading in SHOWN.items()
        if (file := tables / f"{table.name}.parquet").exists()
    }
    audits = [repeat for each in settings.experiments for repeat in each.repeated()]
    sections: dict[str, Settings] = {
        each.name: each for each in settings.experiments if each.repeats
    }
    facts = {
        "title": settings.study.name,
        "scale": settings.scale,
        "warning": MADE_UP * settings.is_made_up,
        "tally": _tally(claims),
        "claims": claims.to_dict("records"),
        "tables": {heading: table.to_dict("split") for heading, table in shown.items()},
        "figures": embed_pngs(figures),
        "audits": [each.name for each in audits if each.second_split],
        "settings": {
            name: dict(flatten(section.model_dump(mode="json")))
            for name, section in (sections or {"linear": settings.study.linear}).items()
        },
    }
    return render_static("study.html", facts)


def summarise(settings: StageSettings, claims: pd.DataFrame, folder: Path) -> str:
    lines = [f"{settings.study.name} at {settings.scale} scale: {_tally(claims)}"]
    lines += [
        f"{claim.outcome:>13}  {claim.claim}: {claim.value:.3f}, and should be {claim.holds_if}"
        for claim in claims.itertuples()
    ]
    lines += [f"Warning: {MADE_UP}"] * settings.is_made_up
    lines.append(f"Results are in {folder}: open report.html, or read tables/claims.md.")
    return "\n  ".join(lines) + "\n"


def _tally(claims: pd.DataFrame) -> str:
    counts = claims["outcome"].value_counts()
    wording = {"holds": "held", "does not hold": "failed", "inconclusive": "inconclusive"}
    outcomes = ", ".join(f"{counts.get(key, 0)} {words}" for key, words in wording.items())
    return f"{len(claims)} claims, {outcomes}"

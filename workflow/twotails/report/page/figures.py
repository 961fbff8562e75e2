"""The run's figures, as images that the page can embed."""

import io
from pathlib import Path

import pandas as pd
from PIL import Image

from twotails.modalities.pictures import data_uri
from twotails.report.style import house_style
from twotails.report.time_map import draw_time_map

TIME_MAP = "learning_vs_forgetting"
SIDE = 1400


def with_time_map(
    figures: dict[str, str], verdicts: pd.DataFrame, truth: pd.DataFrame
) -> dict[str, str]:
    """A Python call has drawn no figures, and `figures.formats` may leave PNG out."""
    verdicts = verdicts.dropna(subset="forgetting_rank")  # The user's model may have given none.
    if TIME_MAP in figures or verdicts.empty:
        return figures
    drawn = io.BytesIO()
    with house_style():
        draw_time_map(verdicts, truth).savefig(drawn, dpi=150, bbox_inches="tight")
    return figures | {TIME_MAP: _embed(drawn)}


def embed_pngs(folder: Path) -> dict[str, str]:
    """By name. The galleries are left out, since the page has its own."""
    files = [file for file in sorted(folder.glob("*.png")) if not file.stem.startswith("gallery_")]
    return {file.stem: _embed(file) for file in files}


def _embed(file: Path | io.BytesIO) -> str:
    return data_uri(Image.open(file).convert("RGB"), SIDE, quality=88)

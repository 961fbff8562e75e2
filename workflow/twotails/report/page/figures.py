"""The run's figures, as images that the page can embed."""

import io
from pathlib import Path

import pandas as pd
from PIL import Image

from twotails.report.page.previews import data_uri
from twotails.report.style import use_style
from twotails.report.time_map import draw_time_map
from twotails.store.tables.data import TRUTH

TIME_MAP = "learning_vs_forgetting"
SIDE = 1400


def embed_figures(folder: Path, verdicts: pd.DataFrame) -> dict[str, str]:
    """By name. The galleries are left out, since the page has its own."""
    figures = embed_pngs(folder, without="gallery_")
    if TIME_MAP not in figures:  # `figures.formats` may leave PNG out.
        use_style()
        drawn = io.BytesIO()
        draw_time_map(verdicts, TRUTH.empty()).savefig(drawn, dpi=150, bbox_inches="tight")
        figures[TIME_MAP] = _embed(drawn)
    return figures


def embed_pngs(folder: Path, without: str | tuple[()] = ()) -> dict[str, str]:
    """By name, except those whose name starts with `without`."""
    files = [file for file in sorted(folder.glob("*.png")) if not file.stem.startswith(without)]
    return {file.stem: _embed(file) for file in files}


def _embed(file: Path | io.BytesIO) -> str:
    return data_uri(Image.open(file).convert("RGB"), SIDE, quality=88)

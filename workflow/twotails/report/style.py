"""What all figures share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure

from twotails.config.scores import Figures
from twotails.store.files import atomic

_BLUE, _ORANGE, _GREEN, _RED, _PURPLE, _, _, _GREY, *_ = sns.color_palette("colorblind")

COLOURS = {
    "typical": _BLUE,
    "complex": _PURPLE,
    "rare": _GREEN,
    "mislabeled": _RED,
    "undetermined": _GREY,
    "atypical": _GREEN,
    "noisy": _RED,
}

# Left out so that the same tables give the same files.
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextmanager
def house_style() -> Iterator[None]:
    """For drawing and saving. The caller's own figures keep their look."""
    # Users' labels are text: a "$" in one must not start a formula.
    settings = {"text.parse_math": False, "svg.hashsalt": "twotails"}
    # Journals refuse the Type 3 fonts that are the default.
    with mpl.rc_context():
        sns.set_theme(style="ticks", color_codes=False, rc=settings | {"pdf.fonttype": 42})
        yield


def save_figures(figures: dict[str, Figure], folder: Path, settings: Figures) -> None:
    with atomic(folder) as draft:
        draft.mkdir()
        for name, figure in figures.items():
            _save_figure(figure, draft / name, settings)


def _save_figure(figure: Figure, stem: Path, settings: Figures) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for suffix in settings.formats:
            figure.savefig(
                f"{stem}.{suffix}",
                dpi=settings.dpi,
                bbox_inches="tight",
                metadata=_NO_DATE.get(suffix),
            )

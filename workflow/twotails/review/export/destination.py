"""Refuse to write where something would be lost."""

import os
from pathlib import Path

from twotails.errors import UserError
from twotails.review.export.source import Source


def protected_places(
    source: Source, results: Path | None, decisions: Path | None
) -> dict[Path, str]:
    """Real paths, and what each one is."""
    # A class folder may be a link to somewhere else.
    data = {*source.places, *(file.parent for file in source.files.values())}
    places = {path.resolve(): "the audited data" for path in data}
    if results:
        places[results.resolve()] = "the audit's own results"
    if decisions:
        places[decisions.resolve()] = "the decisions file"
    return places


def check_destination(path: Path, protected: dict[Path, str], *, overwrite: bool) -> None:
    real = path.resolve()
    for place, what in protected.items():
        if real.is_relative_to(place) or place.is_relative_to(real):
            raise UserError(
                f"writing {path} would touch {what} ({place}), which export only reads. "
                "Choose another place."
            )
    if not os.path.lexists(path):
        return
    if path.is_dir() and any(file.is_file() and not file.is_symlink() for file in path.rglob("*")):
        raise UserError(f"{path} is a folder with files of its own. Choose another place.")
    if not overwrite:
        raise UserError(f"{path} exists already. Choose another name, or set `overwrite`.")

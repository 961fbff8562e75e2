"""The record of a run: its resolved settings, the packages' versions and a hash of the data."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from twotails import __version__
from twotails.store.digest import data_digest
from twotails.store.shelf import Shelf

# Those whose version can change a result.
PACKAGES = ("faiss-cpu", "numpy", "pandas", "pillow", "pyarrow", "scipy", "torch", "transformers")


def record_run(
    shelf: Shelf, config: dict, *, threads: int | None, command: str | None
) -> dict[str, Any]:
    embedded = shelf.get("features").notes
    return {
        "config": config,
        "data_sha256": data_digest(shelf["inputs"], shelf["assignments"]),
        "backbone": embedded.get("backbone"),
        "image_size": embedded.get("image_size"),
        "precision": embedded.get("precision"),
        "device": devices_used(shelf),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": command,
        "threads": threads,
        "platform": platform.platform(),
        "versions": {"python": platform.python_version(), "twotails": __version__}
        | {name: version(name) for name in PACKAGES},
    }


def devices_used(shelf: Shelf) -> str | None:
    runs = shelf.get("scores").notes.get("split_a") or [{}]
    embedding, training = shelf.get("features").notes.get("device"), runs[0].get("device")
    if embedding and training and embedding != training:
        return f"{embedding} for embedding, {training} for training"
    return embedding or training

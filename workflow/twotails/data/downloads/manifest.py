"""A hidden list of hashes, which tells a whole copy of a data set from a damaged one."""

import json
from collections.abc import Iterable
from pathlib import Path

from twotails.store.files import hash_file, write_text

MANIFEST = ".manifest.json"


def write_manifest(folder: Path, files: Iterable[str]) -> None:
    write_text(folder / MANIFEST, json.dumps(_hashes(folder, files), indent=2))


def is_intact(folder: Path, files: Iterable[str]) -> bool:
    try:
        return json.loads((folder / MANIFEST).read_bytes()) == _hashes(folder, files)
    except (OSError, ValueError):
        return False


def _hashes(folder: Path, files: Iterable[str]) -> dict[str, str]:
    return {name: hash_file(folder / name) for name in files}

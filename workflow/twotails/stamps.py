"""Notice that the user's data has changed, without reading it."""

import os
from collections.abc import Iterator
from pathlib import Path

from twotails.config.data import Data
from twotails.errors import UserError
from twotails.files import hash_text


def stamp_data(data: Data) -> str:
    """A hash of each file's path, size and time. A directory input would miss subfolders."""
    lines = []
    for key, given in (("path", data.path), ("test", data.test)):
        if given is None:
            continue
        source = Path(given).expanduser()
        if not source.exists():
            raise UserError(f"{source.absolute()} does not exist. Correct `data.{key}`.")
        lines += [_describe(file) for file in sorted(_files(source))]
    return hash_text("\n".join(lines))


def _files(source: Path) -> Iterator[str]:
    if source.is_file():
        yield str(source)
    seen = set()
    for folder, subfolders, names in os.walk(source, followlinks=True):
        real = os.path.realpath(folder)
        subfolders[:] = [] if real in seen else sorted(n for n in subfolders if n[0] != ".")
        seen.add(real)
        yield from (f"{folder}/{name}" for name in names if name[0] != ".")


def _describe(file: str) -> str:
    try:
        status = Path(file).stat()
    except OSError:
        return f"{file} is missing"
    return f"{file} {status.st_size} {status.st_mtime_ns}"

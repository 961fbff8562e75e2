"""Notice that the user's data or model has changed, without reading it."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from twotails.config.data import Data
from twotails.config.model import Model
from twotails.errors import UserError
from twotails.store.files import hash_text, write_text
from twotails.store.paths import Paths, find_copy


def stamp_data(data: Data, paths: Paths, local_copies: str | None = None) -> str:
    """A hash of each file's path, size and time. A directory input would miss subfolders."""
    sources = check_sources(data, Path(paths.folder))
    if local_copies:
        sources += [find_copy(name, Path(local_copies).expanduser()) for name in data.downloads]
    return f"{_stamp(sources)}+{_stamp_linked_files(paths)}"


def check_sources(data: Data, output: Path | None = None) -> list[Path]:
    sources: list[Path] = []
    for key, given in (("path", data.path), ("test", data.test)):
        if given is None:
            continue
        source = Path(given).expanduser()
        if not source.exists():
            raise UserError(f"{source.absolute()} does not exist. Correct `data.{key}`.")
        if output and output.resolve().is_relative_to(source.resolve()):
            raise UserError(
                f"the results would go to {output}, inside the data in {source}, which is "
                "only ever read. Put them somewhere else."
            )
        if sources and source.samefile(sources[0]):
            raise UserError(f"`data.test` is {source}, the data itself. Give examples of its own.")
        sources.append(source)
    return sources


def source_bytes(data: Data) -> int:
    files = (file for source in check_sources(data) for file in _files(source))
    return sum(Path(file).stat().st_size for file in files if Path(file).is_file())


def stamp_model(model: Model) -> str:
    local = [Path(model.backbone).expanduser() if model.backbone else None, model.source_file]
    return _stamp(path for path in local if path and path.exists())


def record_linked_files(path: Path, files: list[str]) -> None:
    """Note how `ingest` found the image files that a table points to, missing ones too."""
    write_text(path, json.dumps({file: _describe(file) for file in files}))


def _stamp_linked_files(paths: Paths) -> str:
    """They are unknown until the table is read, so the last stamp stands until one changes."""
    try:
        last = json.loads(Path(paths.settings("ingest")).read_text())["data_stamp"].partition("+")[
            2
        ]
    except (OSError, ValueError, KeyError):
        return ""
    record = Path(paths.linked_files)
    before = json.loads(record.read_text()) if record.exists() else {}
    now = {file: _describe(file) for file in before}
    return last if now == before else hash_text(json.dumps([last, now]))


def _stamp(sources: Iterable[Path]) -> str:
    files = [file for source in sources for file in sorted(_files(source))]
    return hash_text("\n".join(f"{file} {_describe(file)}" for file in files))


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
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"

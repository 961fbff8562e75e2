"""Keep one whole, checked copy of each data set."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from twotails.data.downloads.faults import RefusedError, explain
from twotails.data.downloads.manifest import is_intact, write_manifest
from twotails.data.downloads.retries import with_retries
from twotails.data.downloads.sources import SOURCES, Source
from twotails.errors import UserError, suggest
from twotails.progress import log
from twotails.store.files import atomic, remove


def fetch(name: str, folder: Path) -> Path:
    """Return `folder/name`, which is downloaded first if it is missing or damaged."""
    if name not in SOURCES:
        raise UserError(f"There is no data set {name!r} to download. {suggest(name, SOURCES)}")
    try:
        return _ensure(folder / name)
    except Exception as error:
        raise explain(name, error) from error


def _ensure(target: Path) -> Path:
    source = SOURCES[target.name]
    if is_intact(target, source.files):  # Without the lock, so that a read-only cache works.
        return target
    with _lock(target):
        if is_intact(target, source.files):  # Another process fetched it while this one waited.
            return target
        _refuse_foreign_files(target, source)
        _remove_drafts(target)
        if target.exists():
            log.warning("The copy of %s in %s is damaged.", target.name, target.parent)
        needed = [_ensure(target.with_name(name)) for name in source.needs]
        log.info("Downloading %s to %s", target.name, target)
        with_retries(target.name, lambda: _build(target, source, needed))
    return target


def _build(target: Path, source: Source, needed: list[Path]) -> None:
    with atomic(target) as draft:
        # New for each attempt, since the MNIST loaders trust any unpacked file that they find.
        scratch = draft / "scratch"
        scratch.mkdir(parents=True)
        source.build(draft, scratch, *needed)
        remove(scratch)
        write_manifest(draft, source.files)


@contextmanager
def _lock(target: Path) -> Iterator[None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another process that is downloading %s", target.name)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _refuse_foreign_files(target: Path, source: Source) -> None:
    """Publishing replaces the whole folder, which must not cost users files of their own."""
    for path in sorted(target.glob("[!.]*")):
        if path.name not in source.files:
            raise RefusedError(f"{path} is in the way, and must be moved first")


def _remove_drafts(target: Path) -> None:
    """Under the lock, any draft is one that a killed process left behind."""
    for path in target.parent.iterdir():
        if re.fullmatch(rf"\.draft-\d+-{re.escape(target.name)}", path.name):
            remove(path)

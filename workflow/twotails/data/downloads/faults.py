"""What can go wrong with a download, whether to try again, and what to tell the user."""

import errno
import re

from twotails.errors import DiskFullError, UserError, is_disk_full

UNWRITABLE = {errno.EROFS, errno.EACCES, errno.EEXIST, errno.ENOTDIR}
TRY_LATER_STATUSES = {408, 429}
LOCAL_COPY = "give a local copy with `--data DIR`, or `data_dir` in a config"


class DamagedError(Exception):
    """The bytes were spoilt on the way, so another attempt may succeed."""


class RefusedError(Exception):
    """Another attempt would end the same way, as when a whole file has the wrong contents."""


def check_rows(what: str, found: int, expected: int) -> None:
    if found != expected:
        raise RefusedError(f"{what} has {found:,} rows, not {expected:,}")


def is_transient(error: BaseException) -> bool:
    """Each library has its own types for a broken transfer, so the lasting faults are listed."""
    if not isinstance(error, Exception) or isinstance(error, RefusedError) or _is_disk(error):
        return False
    return any(s is None or s >= 500 or s in TRY_LATER_STATUSES for s in _statuses(error))


def describe(error: BaseException) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


def explain(name: str, error: Exception) -> UserError:
    if isinstance(error, DiskFullError):
        return error
    if _is_disk(error):
        fix = f"Make the cache folder writable and free some space, or {LOCAL_COPY}"
    elif is_transient(error):
        fix = f"Check the connection and try again, or {LOCAL_COPY}"
    else:
        fix = f"Instead, {LOCAL_COPY}"
    return UserError(f"The data set {name} could not be fetched: {describe(error)}. {fix}.")


def _is_disk(error: BaseException) -> bool:
    return is_disk_full(error) or getattr(error, "errno", None) in UNWRITABLE


def _statuses(error: BaseException) -> list[int | None]:
    """The HTTP status from each host that was tried, or None where it failed in another way."""
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return [status]
    # The MNIST loaders keep only the text of each mirror's error.
    reports = str(error).split("\nTried ")
    matches = [re.search(r"HTTP Error (\d{3})", report) for report in reports[1:] or reports]
    return [int(match[1]) if match else None for match in matches]

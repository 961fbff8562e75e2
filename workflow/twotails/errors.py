"""The one error that users are meant to see."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches

ERROR_MARK = "twotails: error: "


class UserError(Exception):
    """A mistake the user can fix. It is shown without a traceback, so it names cause and fix."""


class DiskFullError(UserError):
    """The log may be unable to take this message."""


def is_disk_full(error: BaseException) -> bool:
    is_out_of_room = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    return is_out_of_room or isinstance(error, DiskFullError)


def as_user_error(error: UserError | OSError) -> UserError:
    if isinstance(error, UserError):
        return error
    return disk_full(error.filename) if is_disk_full(error) else UserError(str(error))


def disk_full(file: object = None) -> DiskFullError:
    return DiskFullError(
        f"the disk is full, so {file or 'the results'} could not be written. Make room and run "
        "again: finished stages and epochs are kept."
    )


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that points from an unknown word to the nearest known one, or lists them all."""
    choices = list(known)
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}."

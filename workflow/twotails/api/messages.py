"""Progress and errors, as a Python caller sees them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from twotails.errors import UserError, as_user_error
from twotails.progress import log


@contextmanager
def showing_progress(is_wanted: bool) -> Iterator[None]:
    """On standard error, unless the caller has given the logger a handler of their own."""
    if not is_wanted or log.handlers:
        yield
        return
    handler, level, propagates = logging.StreamHandler(), log.level, log.propagate
    handler.setFormatter(logging.Formatter("twotails: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagates


@contextmanager
def plain_errors() -> Iterator[None]:
    """A `UserError` says it all, so the library's own frames are left out of its traceback."""
    try:
        yield
    except (UserError, OSError) as error:
        raise as_user_error(error).with_traceback(None) from None

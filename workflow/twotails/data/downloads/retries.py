"""Try a download again, with back-off, and give up on a connection that has stalled."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
)

from twotails.data.downloads.faults import describe, is_transient
from twotails.progress import log

ATTEMPTS = 4
FIRST_WAIT_SECONDS = 2.0
STALL_SECONDS = 30.0


def with_retries(name: str, attempt: Callable[[], None]) -> None:
    def announce(state: RetryCallState) -> None:
        if state.outcome and (error := state.outcome.exception()):
            wait = state.upcoming_sleep
            log.warning("%s: %s. Trying again in %g s.", name, describe(error), wait)

    retrying = Retrying(
        retry=retry_if_exception(is_transient),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=FIRST_WAIT_SECONDS),
        before_sleep=announce,
        reraise=True,
    )
    with _socket_timeout(STALL_SECONDS):
        retrying(attempt)


@contextmanager
def _socket_timeout(seconds: float) -> Iterator[None]:
    """torchvision takes no time-out and would wait for ever. Hugging Face's client has its own."""
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(seconds)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)

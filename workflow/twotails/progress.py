"""Progress with time left, as whole lines, since parallel jobs share one terminal."""

import logging
import time
from datetime import timedelta

log = logging.getLogger("twotails")

SECONDS_BEFORE_FIRST_LINE, LONGEST_SILENCE = 10, 60


class Progress:
    """Logs every step, and shows ever fewer of them on the terminal."""

    def __init__(self, unit: str, total: int, done: int = 0) -> None:
        self.unit = unit
        self.total = total
        self.done = self.done_at_start = done
        self.started = self.last_shown = time.monotonic()

    def advance(self, steps: int = 1, detail: str = "") -> None:
        self.done += steps
        now = time.monotonic()
        seconds_per_step = (now - self.started) / max(self.done - self.done_at_start, 1)
        left = timedelta(seconds=round(seconds_per_step * max(self.total - self.done, 0)))
        silence = max(SECONDS_BEFORE_FIRST_LINE, 2 * (self.last_shown - self.started))
        is_shown = now - self.last_shown >= min(silence, LONGEST_SILENCE)
        if is_shown:
            self.last_shown = now
        parts = [f"{self.unit} {self.done:,}/{self.total:,}", detail, f"{left} left"]
        log.log(logging.INFO if is_shown else logging.DEBUG, ", ".join(filter(None, parts)))

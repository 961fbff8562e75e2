"""Count a machine's GPUs, and give each job a card of its own."""

import getpass
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from twotails.progress import log

SECONDS_BETWEEN_TRIES = 1

# Held until the process ends, however it ends.
_claims: dict[str, FileLock] = {}


def count_cards() -> int:
    """The NVIDIA cards that jobs can see, without loading torch."""
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    cards = sum(line.startswith("GPU ") for line in listing.stdout.splitlines())
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return cards
    return min(cards, sum(name.strip() not in ("", "-1") for name in visible.split(",")))


def claim_card(cards: list[str]) -> int:
    """The position in `cards` of one that no other job of this user holds. Waits for one."""
    folder = Path(tempfile.gettempdir(), f"twotails-cards-{getpass.getuser()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    has_waited = False
    while not _claims.keys() & set(cards):
        for card in cards:
            with suppress(Timeout):
                _claims[card] = FileLock(folder / f"{card}.lock").acquire(blocking=False).lock
                break
        else:
            if not has_waited:
                log.info("waiting for a GPU that no other twotails job is using")
            has_waited = True
            time.sleep(SECONDS_BETWEEN_TRIES)
    return next(index for index, card in enumerate(cards) if card in _claims)

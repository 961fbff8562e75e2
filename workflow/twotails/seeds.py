"""Random streams named by their purpose, so that no stage has random state to save."""

from hashlib import sha256
from threading import Lock

# torch has one generator for all threads. Hold this to seed it, and until the draws are made.
SEEDING = Lock()


def derive_seed(*purpose: int | str) -> int:
    """A 60-bit seed that depends on every part, such as `derive_seed(seed, "order", epoch)`."""
    return int(sha256("/".join(map(str, purpose)).encode()).hexdigest()[:15], 16)

"""Random streams named by their purpose, so that no stage has random state to save."""

from twotails.files import hash_text


def derive_seed(*purpose: int | str) -> int:
    """A 60-bit seed that depends on every part, such as `derive_seed(seed, "order", epoch)`."""
    return int(hash_text("/".join(map(str, purpose)))[:15], 16)

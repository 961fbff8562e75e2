"""Short lists for messages."""

from collections.abc import Iterable

MOST_NAMED = 6


def name_some(values: Iterable[object]) -> str:
    quoted = [shorten_quote(str(value)) for value in values]
    rest = f" and {len(quoted) - MOST_NAMED:,} more" if len(quoted) > MOST_NAMED else ""
    return ", ".join(quoted[:MOST_NAMED]) + rest


def shorten_quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def printable(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")

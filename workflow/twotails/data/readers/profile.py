"""What the first cells of a column look like."""

import re
from collections.abc import Callable
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np

from twotails.data.readers import names
from twotails.data.readers.sheet import Sheet
from twotails.modalities.features import NUMBER

CELLS_THAT_TELL = 25
SENTENCE_WORDS = 5
# As a spreadsheet shows it, such as "1.200,50 €" or "15%".
AMOUNT = r"[-+]?[$€£]?\s?(?:\d{1,3}(?:[,.'\s]\d{3})+|\d+)(?:[.,]\d+)?\s?[$€£%]?"
NUMERAL = re.compile(rf"\s*(?:{NUMBER}|{AMOUNT})\s*")
CODE = re.compile(r"\s*[\w.:-]*\d[\w.:-]*\s*", re.ASCII)
LOCATION = re.compile(r"\s*(?:\w+://\S+|\S+[/\\][^/\\]{1,60}\.[a-z]\w{1,3})\s*")
# Chinese, Japanese and Thai put no spaces between words, which are about two characters long.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|\S+")


def is_number(cell: Any) -> bool:
    return bool(NUMERAL.fullmatch(cell)) if isinstance(cell, str) else isinstance(cell, int | float)


def _is_code(cell: Any) -> bool:
    text = str(cell)[:200]
    return bool(CODE.fullmatch(text) or LOCATION.fullmatch(text))


def count_words(text: str) -> int:
    return len(WORD.findall(text[:500]))


class Profile:
    def __init__(self, sheet: Sheet, name: str) -> None:
        self.name = name
        self.cells = sheet.sample[name]

    def mostly(self, test: Callable[[Any], bool]) -> bool:
        cells = self.cells[:: max(1, len(self.cells) // CELLS_THAT_TELL)]
        return sum(map(test, cells)) > len(cells) / 2

    @cached_property
    def is_nested(self) -> bool:
        return any(isinstance(cell, list | dict | bytes | np.ndarray) for cell in self.cells)

    @cached_property
    def is_numeric(self) -> bool:
        return self.mostly(is_number)

    @cached_property
    def is_string(self) -> bool:
        return not self.is_numeric and self.mostly(lambda cell: isinstance(cell, str))

    @cached_property
    def values(self) -> set[str]:
        return set() if self.is_nested else set(map(str, self.cells))

    @cached_property
    def numbers(self) -> np.ndarray:
        """Empty unless every cell is a number."""
        try:
            return np.array(self.cells, dtype=float) if self.is_numeric else np.zeros(0)
        except (ValueError, TypeError, OverflowError):
            return np.zeros(0)

    @cached_property
    def words(self) -> float:
        """In the usual cell."""
        return median(count_words(str(cell)) for cell in self.cells) if self.is_string else 0

    @property
    def repeats(self) -> bool:
        return 0 < len(self.values) < len(self.cells)

    @property
    def is_distinct(self) -> bool:
        return len(self.values) > 0.9 * len(self.cells)

    @property
    def is_prose(self) -> bool:
        return self.words >= SENTENCE_WORDS and len(self.values) > len(self.cells) / 4

    @cached_property
    def is_identifier(self) -> bool:
        """Codes, time stamps and row numbers tell rows apart, and say nothing of them."""
        if not self.is_distinct:
            return False
        if names.mentions(self.name, names.ID_WORDS) or names.plain(self.name) == "index":
            return True
        if self.is_string:
            is_even = len(self.cells) >= 20 and len({len(str(cell)) for cell in self.cells}) == 1
            return (is_even and self.words == 1) or self.mostly(_is_code)
        return len(self.numbers) >= 10 and bool((np.diff(self.numbers) == 1).all())

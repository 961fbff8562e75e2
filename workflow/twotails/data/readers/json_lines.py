"""JSON Lines: one object per line."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from twotails.config.data import Data
from twotails.data.readers.encoding import TextFile
from twotails.data.readers.sheet import Sheet
from twotails.errors import UserError

ROWS_SEARCHED_FOR_KEYS = 1000


class JsonLinesSheet(Sheet):
    def __init__(self, path: Path, settings: Data) -> None:
        super().__init__(path)
        self.file = TextFile(path, settings.encoding)
        self.columns = self._keys(ROWS_SEARCHED_FOR_KEYS)
        self.layout = [f"JSON Lines in {path.name}, {self.file.encoding}"]
        self.warnings = self.file.warnings

    def rows(self, columns: list[str]) -> Iterator[tuple[Any, ...]]:
        return (tuple(map(record.get, columns)) for record in self._records())

    def to_arrow(self) -> pa.Table:
        keys = self._keys()
        columns = zip(*self.rows(keys), strict=True)
        return pa.table([_to_array(list(cells)) for cells in columns], names=keys)

    def _keys(self, limit: int | None = None) -> list[str]:
        return list({key: None for record in islice(self._records(), limit) for key in record})

    def _records(self) -> Iterator[dict[str, Any]]:
        for number, line in enumerate(self.file.lines(), start=1):
            if not line.strip():
                continue
            try:
                record = json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)  # Its full text always says "line 1".
                raise self._refusal(number, f"is not valid JSON ({cause})") from error
            if not isinstance(record, dict):
                raise self._refusal(number, "is not a JSON object")
            yield record

    def _refusal(self, number: int, cause: str) -> UserError:
        return UserError(
            f"{self.origin}: line {number} {cause}. Write one object on each line, such as "
            '{"text": "...", "label": "..."}.'
        )


def _to_array(cells: list[Any]) -> pa.Array:
    """A column whose values are of mixed types becomes text."""
    try:
        return pa.array(cells)
    except (pa.ArrowException, OverflowError, UnicodeError):
        texts = (c if c is None or isinstance(c, str) else json.dumps(c) for c in cells)
        return pa.array(
            [text and text.encode(errors="backslashreplace").decode() for text in texts]
        )

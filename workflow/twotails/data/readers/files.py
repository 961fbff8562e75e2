"""Find the image and sound files that the cells of a table name."""

import os
import re
import unicodedata
from collections import defaultdict, deque
from functools import cached_property
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from twotails.data.readers.names import is_hidden, split_in
from twotails.data.readers.sheet import Sheet, is_blank
from twotails.errors import UserError
from twotails.modalities.image import URL
from twotails.modalities.registry import MODALITIES

FILE_KINDS = [kind for kind in ("image", "audio") if kind in MODALITIES]
MOST_FOLDERS_SEARCHED = 3000  # A table may lie in a home folder.
SEPARATOR = re.compile(r"[\\/]+(?:\?d=)?")  # Label Studio writes `local-files/?d=cats/1.png`.


def kind_of_file(name: str) -> str | None:
    return next((kind for kind in FILE_KINDS if MODALITIES[kind].recognises(name)), None)


class Files:
    """A cell is a path from `root` or the table's folder. Failing that, the name is looked for."""

    def __init__(self, sheet: Sheet, root: str | None) -> None:
        self.sheet = sheet
        self.root = Path(root).expanduser().absolute() if root else None
        if self.root and not self.root.is_dir():
            raise UserError(f"{self.root} is not a folder. Correct `file_root`.")
        self._are_paths: dict[str, bool] = {}

    def kind_named_by(self, column: str) -> str | None:
        """For a column of bare ids: what the files of those names hold."""
        found = [self._matches(str(cell)) for cell in self.sheet.sample[column]]
        kinds = [kind_of_file(paths[0].name) for paths in found if paths]
        return kinds[0] if len(kinds) > len(found) / 2 else None

    def content(self, column: str, cell: Any, position: int) -> Any:
        """The bytes in a cell, or the path of its file, which may be missing."""
        if isinstance(cell, dict):
            cell = cell.get("bytes") or cell.get("path")
        if not isinstance(cell, str | int) or is_blank(cell) or URL.match(str(cell)):
            return cell
        path = self._as_path(str(cell), position)
        # Where the others are paths, a file of the same name elsewhere is another picture.
        if os.path.isfile(path) or self._holds_paths(column):  # noqa: PTH113
            return path
        found = self._matches(str(cell))
        if len(found) > 1:
            raise UserError(
                f"{self.sheet.origin} is ambiguous: {cell!r} could be {found[0]} or {found[1]}. "
                "Name the folder that holds the files with `file_root`."
            )
        return found[0] if found else path

    def _as_path(self, cell: str, position: int) -> Path:
        folder = self.root or self.sheet.folder_of(position).absolute()
        portable = cell.strip().replace("\\", "/")
        # macOS and the other systems spell accents differently.
        spellings = [portable, cell, *(unicodedata.normalize(f, portable) for f in ("NFC", "NFD"))]
        # Unlike Path.exists, this one does not raise on a name that no file could have.
        paths = (folder / spelling for spelling in spellings)
        return next(filter(os.path.exists, paths), folder / portable)

    def _holds_paths(self, column: str) -> bool:
        if column not in self._are_paths:
            cells = self.sheet.sample[column]
            found = sum(os.path.isfile(self._as_path(str(cell), 0)) for cell in cells)  # noqa: PTH113
            self._are_paths[column] = found > len(cells) / 2
        return self._are_paths[column]

    def _matches(self, cell: str) -> list[Path]:
        """The files that agree with the most of the cell's folders, then with the table's split."""
        *folders, name = SEPARATOR.split(unicodedata.normalize("NFC", cell.strip()))
        folders = [folder for folder in reversed(folders) if folder not in ("", ".", "..")]
        own, ranked = self.sheet.split, defaultdict(list)
        for above, split, path in self._by_name.get(name, []):
            shared = sum(takewhile(bool, map(eq, folders, above)))
            if (folders and above and not shared) or (own == "train" and split == "test"):
                continue
            ranked[shared, split == (own or "train"), split != "test"].append(path)
        return ranked[max(ranked)] if ranked else []

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[list[str], str | None, Path]]]:
        """With and without its extension: each file's folders from the nearest up, and split."""
        found = defaultdict(list)
        top = self.root or self.sheet.folder_of(0).absolute()
        pending: deque[tuple[Path, list[str]]] = deque([(top, [])])
        seen: set[Path] = set()
        if not (self.root or self.sheet.origin.exists()):  # A table in memory has no folder.
            return {}
        while pending and (self.root or len(seen) < MOST_FOLDERS_SEARCHED):
            folder, above = pending.popleft()
            if (real := folder.resolve()) in seen or not os.access(folder, os.R_OK | os.X_OK):
                continue
            seen.add(real)
            split = split_in("/".join(above))
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                name = unicodedata.normalize("NFC", entry.name)
                if is_hidden(name):
                    continue
                if entry.is_dir():
                    pending.append((Path(entry), [name, *above]))
                elif kind_of_file(name):
                    for key in (name, name.rpartition(".")[0]):
                        found[key].append((above, split, Path(entry)))
        return found

"""What a path holds: class folders, or the table files of one or more splits."""

from collections import defaultdict
from pathlib import Path

from twotails.config.data import Data
from twotails.data.readers.folder import ClassFolders
from twotails.data.readers.formats import is_table
from twotails.data.readers.names import SPLITS, is_hidden, words_of
from twotails.errors import UserError

TablesBySplit = dict[str, list[Path]]
UNNAMED = "unnamed"


def locate(given: str, settings: Data) -> ClassFolders | TablesBySplit:
    """The test set is left out, where it lies inside the folder."""
    path = Path(given).expanduser().absolute()
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    if not path.is_dir():
        return {UNNAMED: [path]}
    is_data = settings.test and given != settings.test
    left_out = Path(str(settings.test)).expanduser().resolve() if is_data else None
    folder = ClassFolders(path, settings, left_out)
    tables = [table for table in _tables_in(path) if table.resolve() != left_out]
    if len(folder.tree.class_names()) > 1 or (folder.files and not tables):
        return folder
    if not tables:
        raise UserError(
            f"{path} holds no images and no table. Point to a folder with a subfolder of images "
            "for each class, or to a .csv, .tsv, .jsonl or .parquet file."
        )
    by_split = defaultdict(list)
    for table in tables:
        words = words_of(str(table.relative_to(path).with_suffix("")))
        splits = {SPLITS[word] for word in words if word in SPLITS}
        by_split[splits.pop() if len(splits) == 1 else UNNAMED].append(table)
    return dict(by_split)


def data_files(tables: TablesBySplit) -> list[Path]:
    if "train" in tables:
        return tables["train"]
    return next(tables[split] for split in (UNNAMED, "validation", "test") if split in tables)


def test_candidates(tables: TablesBySplit) -> list[list[Path]]:
    """Validation files come second, for the benchmarks that publish no test labels."""
    return [tables[split] for split in ("test", "validation") if split in tables]


def _tables_in(folder: Path) -> list[Path]:
    """Those in the folder itself, in `data`, and in folders named after splits."""
    tables = []
    for entry in sorted(folder.iterdir()):
        if entry.is_dir() and entry.name.casefold() in ("data", *SPLITS):
            tables += _tables_in(entry)
        elif is_table(entry) and not is_hidden(entry.name):
            tables.append(entry)
    return tables

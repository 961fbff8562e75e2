"""Open the results that a workflow left, and make sure that they belong together."""

import json
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from twotails.config.data import Data
from twotails.config.experiment import SELF_CHECK_SUFFIX, StageSettings, default_cache
from twotails.config.loading import load
from twotails.data.ingest import read_dataset
from twotails.data.readers.wording import name_some
from twotails.errors import UserError
from twotails.pipeline.stamps import stamp_data
from twotails.store.catalogue import declared_tables, schema_of
from twotails.store.digest import data_digest
from twotails.store.paths import OF_EACH_RUN, Paths
from twotails.store.shelf import Shelf
from twotails.store.stored import InFile, Stored, hold
from twotails.store.tables.data import EXAMPLES, INPUTS


class Finished:
    def __init__(self, given: Path) -> None:
        """`given` is an experiment's folder, or one that holds a single audit."""
        self.folder = _find_experiment(given)
        self.paths = Paths(str(self.folder))
        self.planted = _planted_noise(self.folder)
        self.shelf = _open_shelf(self.paths)
        self._require_one_run()

    @cached_property
    def record(self) -> dict[str, Any]:
        try:
            return json.loads(Path(self.paths.record).read_bytes())
        except (OSError, ValueError):
            raise UserError(
                f"{self.paths.record} is missing or damaged. Run the audit again."
            ) from None

    def unchanged_data(self) -> Data:
        """The settings that lead to the audited data, provided that it is still the same."""
        ingest = load(StageSettings, Path(self.paths.settings("ingest")))
        data = _anchor(ingest.data, self.folder)
        is_stamped = stamp_data(data, self.paths, default_cache()) == ingest.data_stamp
        if not is_stamped and not self._holds_the_same(data):
            raise UserError(
                f"{data.path} has changed since the audit, so the verdicts may not fit its rows. "
                "Run the audit again; decisions on unchanged examples are kept."
            )
        return data

    def _require_one_run(self) -> None:
        """A run that was stopped leaves new inputs beside the last run's verdicts."""
        shelf = self.shelf
        if all(name in shelf for name in ("inputs", "examples", "assignments")):
            judged = shelf["verdicts"].notes.get("data_sha256") or self.record["data_sha256"]
            labelled = shelf["assignments" if self.planted else "examples"]
            if data_digest(shelf["inputs"], labelled) == judged:
                return
        raise UserError(f"the last audit in {self.folder} did not finish. Run it again.")

    def _holds_the_same(self, data: Data) -> bool:
        """The data may have moved, or been saved again, so its rows have the last word."""
        with TemporaryDirectory() as scratch:
            inputs = InFile(INPUTS, Path(scratch, "inputs.parquet"))
            examples = hold(EXAMPLES, read_dataset(data, inputs=inputs).examples)
            return _rows(inputs, examples) == _rows(self.shelf["inputs"], self.shelf["examples"])


def _rows(inputs: Stored, examples: Stored) -> set[tuple[str, ...]]:
    rows = examples.read(["example_id", "label"]).merge(inputs.read(["example_id", "content_hash"]))
    return set(rows.itertuples(index=False, name=None))


def _open_shelf(paths: Paths) -> Shelf:
    names = [*declared_tables(), "test_examples", "test_inputs", "test_features"]
    files = {name: Path(paths.of(name)) for name in names if name != "packed"}
    shelf = Shelf({n: InFile(schema_of(n), file) for n, file in files.items() if file.is_file()})
    runs = shelf.get("scores").notes.get("split_a", [])
    for name, (split, table) in OF_EACH_RUN.items():
        of_runs = (paths.run_table(split.format(**run), table) for run in runs)
        shelf.put(**{name: [InFile(schema_of(name), file) for file in of_runs]})
    check = Path(Paths(f"{paths.folder}{SELF_CHECK_SUFFIX}").of("verdict_counts"))
    if check.is_file():
        shelf.put(self_check=InFile(schema_of("self_check"), check))
    return shelf


def _find_experiment(given: Path) -> Path:
    for pattern in (".", "results/*", "*"):
        if found := [file.parent for file in sorted(given.glob(Paths(pattern).verdicts))]:
            break
    else:
        raise UserError(f"{given} holds no finished audit. Give the --out folder of one.")
    # A self-check leaves a second experiment, with planted flips.
    audits = [folder for folder in found if not _planted_noise(folder)] or found[:1]
    if len(audits) > 1:
        raise UserError(
            f"{given} holds several experiments: {name_some(each.name for each in audits)}. "
            f"Give the folder of one, such as {audits[0]}."
        )
    return audits[0]


def _planted_noise(folder: Path) -> str | None:
    kind = load(StageSettings, Path(Paths(str(folder)).settings("stratify"))).stratify.kind
    return None if kind == "none" else kind


def _anchor(data: Data, folder: Path) -> Data:
    """A config's relative path starts where Snakemake ran, which is usually above the results."""
    if data.path is None:
        return data
    path = Path(data.path).expanduser()
    starts = [start for start in (*folder.absolute().parents, Path()) if (start / path).exists()]
    if not starts:
        raise UserError(f"the audited data is no longer at {path}. Put it back, or audit it anew.")
    test = data.test and starts[0] / Path(data.test).expanduser()
    found = {"path": str(starts[0] / path), "test": str(test) if test and test.exists() else None}
    return data.model_copy(update=found)

"""Open a finished audit, and make sure that it still describes the user's data."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from twotails.config.data import Data
from twotails.config.experiment import StageSettings
from twotails.config.loading import load
from twotails.data.ingest import read_dataset
from twotails.data.readers.wording import name_some
from twotails.errors import UserError
from twotails.pipeline.stamps import stamp_data
from twotails.review.fingerprints import with_fingerprints
from twotails.store.paths import Paths
from twotails.store.tables.data import EXAMPLES, INPUTS, SKIPPED
from twotails.store.tables.scores import POSTERIORS, VERDICTS


@dataclass(frozen=True)
class Audit:
    folder: Path
    data: Data
    verdicts: pd.DataFrame
    """With each example's `fingerprint` and `rival_label`."""
    skipped: set[str]


def open_audit(given: Path) -> Audit:
    """`given` is an experiment's folder, or one that holds a single audit."""
    folder = _find_experiment(given)
    paths = Paths(str(folder))
    if planted := _planted_noise(folder):
        raise UserError(
            f"{folder} is a run with planted noise (stratify.kind: {planted}), so its verdicts "
            "are not about your labels. Export from an audit that plants none."
        )
    verdicts = with_fingerprints(VERDICTS.read(Path(paths.verdicts)), Path(paths.inputs))
    if _rows(verdicts, "label") != _rows(EXAMPLES.read(Path(paths.examples)), "label"):
        raise UserError(f"the last audit in {folder} did not finish. Run it again, then export.")
    ingest = load(StageSettings, Path(paths.settings("ingest")))
    data = _anchor(ingest.data, folder)
    if stamp_data(data, paths) != ingest.data_stamp and not _holds_the_same(data, verdicts):
        raise UserError(
            f"{data.path} has changed since the audit, so the verdicts may not fit its rows. "
            "Run the audit again; decisions on unchanged examples are kept."
        )
    rivals = POSTERIORS.read(Path(paths.posteriors), ["example_id", "rival_label"])
    skipped = set(SKIPPED.read(Path(paths.skipped))["example_id"])
    return Audit(folder, data, verdicts.merge(rivals, on="example_id"), skipped)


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


def _holds_the_same(data: Data, verdicts: pd.DataFrame) -> bool:
    """Copying changes a file's time stamp, so the contents have the last word."""
    with TemporaryDirectory() as scratch:
        inputs = Path(scratch, "inputs.parquet")
        examples = read_dataset(data, inputs=inputs).examples
        now = examples.merge(INPUTS.read(inputs, ["example_id", "content_hash"]))
    return _rows(now, "label", "content_hash") == _rows(verdicts, "label", "content_hash")


def _rows(table: pd.DataFrame, *columns: str) -> set[tuple[str, ...]]:
    return set(zip(*(table[name].tolist() for name in ("example_id", *columns)), strict=True))

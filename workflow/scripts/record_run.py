"""Record the resolved settings, the versions of the packages and a hash of the data."""

import json
import platform
from importlib.metadata import version
from pathlib import Path

from twotails import __version__
from twotails.config.experiment import StageSettings
from twotails.pipeline.stage import run_stage
from twotails.store.files import hash_text, write_text
from twotails.store.tables.data import ASSIGNMENTS, INPUTS

# Those whose version can change a result.
PACKAGES = ("faiss-cpu", "numpy", "pandas", "pillow", "pyarrow", "scipy", "torch", "transformers")


def main(
    settings: StageSettings,
    *,
    config: str,
    threads: int,
    inputs: Path,
    assignments: Path,
    record: Path,
) -> None:
    contents = INPUTS.read(inputs, ["example_id", "content_hash"])
    labelled = ASSIGNMENTS.read(assignments, ["example_id", "label"]).merge(contents)
    facts = {
        "config": json.loads(config),
        "data_sha256": hash_text(labelled.to_csv(index=False, lineterminator="\n")),
        "threads": threads,
        "platform": platform.platform(),
        "versions": {"python": platform.python_version(), "twotails": __version__}
        | {name: version(name) for name in PACKAGES},
    }
    write_text(record, json.dumps(facts, indent=2) + "\n")


if __name__ == "__main__":
    run_stage(main)

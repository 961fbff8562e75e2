"""Pack what the model takes into one array for training to memory-map: PACKED, and its .npy."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.data.packed_file import write_packed
from twotails.models.feed import feed
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(
    settings: StageSettings,
    *,
    inputs: InFile,
    test_inputs: InFile,
    packed: Path,
    features: InFile | None = None,
    test_features: InFile | None = None,
    threads: int = 1,
) -> None:
    embedded = (features, test_features) if features and test_features else None
    write_packed(packed, feed(settings.model, (inputs, test_inputs), embedded, threads))


if __name__ == "__main__":
    run_stage(main)

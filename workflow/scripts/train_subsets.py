"""One round of estimating C-scores, from the labels as they were before any noise is planted."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.data.halves import assign, keys_of_units
from twotails.models.devices import start_device
from twotails.models.rows import Rows
from twotails.pipeline.stage import run_stage
from twotails.seeds import derive_seed
from twotails.store.tables.data import DUPLICATES, EXAMPLES
from twotails.store.tables.runs import SUBSET_HITS
from twotails.training.state import resumable
from twotails.training.subsets import held_out_hits


def main(
    settings: StageSettings,
    *,
    round: int,
    packed: Path,
    examples: Path,
    duplicates: Path,
    hits: Path,
) -> None:
    labelled, seed = EXAMPLES.read(examples, ["example_id", "label", "group"]), derive_seed(round)
    halves = assign(labelled, keys_of_units(labelled, DUPLICATES.read(duplicates)), seed)
    rows = Rows.of(packed, halves, start_device(settings.device))
    with resumable(hits.parent, settings, {"round": round}, [packed, examples, duplicates]) as run:
        SUBSET_HITS.write(hits, halves.merge(held_out_hits(rows, settings, run, seed=seed)))


if __name__ == "__main__":
    run_stage(main)

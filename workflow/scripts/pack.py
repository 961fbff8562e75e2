"""Pack the inputs into one array that training memory-maps: PACKED and the .npy beside it."""

from itertools import chain
from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.data.packing import pack
from twotails.data.pixels import pixel_batches, usual_shape
from twotails.errors import UserError
from twotails.stage import run_stage
from twotails.tables.data import INPUTS


def main(
    settings: StageSettings, *, inputs: Path, test_inputs: Path, packed: Path, threads: int = 1
) -> None:
    if INPUTS.notes(inputs)["kind"] != "image":
        raise UserError(f"`model.name: {settings.model.name}` needs images.")
    side, channels = usual_shape(inputs)
    side = settings.model.image_size or side
    tables = inputs, test_inputs
    batches = (pixel_batches(t, side=side, channels=channels, threads=threads) for t in tables)
    ids, test_ids = (INPUTS.read(table, ["example_id"])["example_id"] for table in tables)
    pack(packed, chain.from_iterable(batches), kind="pixels", ids=ids, test_ids=test_ids)


if __name__ == "__main__":
    run_stage(main)

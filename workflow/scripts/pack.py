"""Pack what the model takes into one array for training to memory-map: PACKED, and its .npy."""

from functools import partial
from itertools import chain
from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.data.packing import pack
from twotails.data.pixels import pixel_batches, usual_shape
from twotails.data.texts import text_batches
from twotails.data.vectors import vector_batches
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import FEATURES, INPUTS


def main(
    settings: StageSettings,
    *,
    inputs: Path,
    test_inputs: Path,
    packed: Path,
    features: Path | None = None,
    test_features: Path | None = None,
    threads: int = 1,
) -> None:
    model, kind = settings.model, INPUTS.notes(inputs)["kind"]
    model.require_fit_for(kind)
    tables = (
        (FEATURES, features, test_features)
        if features and test_features
        else (INPUTS, inputs, test_inputs)
    )
    table, data, test = tables
    ids, test_ids = (table.read(path, ["example_id"])["example_id"] for path in (data, test))
    write = partial(pack, packed, ids=ids, test_ids=test_ids)

    if table is FEATURES or kind == "features":
        warnings = table.notes(data).get("warnings", [])
        write(vector_batches(table, data, test), kind="features", warnings=warnings)
    elif kind == "image":
        side, channels = usual_shape(data)
        read = partial(
            pixel_batches, side=model.image_size or side, channels=channels, threads=threads
        )
        write(chain(read(data), read(test)), kind="pixels")
    else:
        from twotails.models.text import Tokenizer  # transformers is slow to import.

        tokenizer = Tokenizer(model.backbone_for("text"), model.max_tokens)
        counts = tokenizer.count(text_batches(data, test))
        length = min(counts.max(), tokenizer.max_tokens)
        batches = (tokenizer.encode(texts, length) for texts in text_batches(data, test))
        write(batches, kind="tokens", warnings=tokenizer.warn_of_cuts(counts))


if __name__ == "__main__":
    run_stage(main)

"""Turn images or text into embeddings with a pretrained backbone, reusing what is cached."""

from pathlib import Path

import pyarrow as pa

from twotails.config.experiment import StageSettings
from twotails.data.texts import text_batches
from twotails.errors import UserError
from twotails.stage import run_stage
from twotails.tables.data import FEATURES, INPUTS
from twotails.tables.vectors import to_list_column


def main(
    settings: StageSettings,
    *,
    inputs: Path,
    test_inputs: Path,
    features: Path,
    test_features: Path,
    cache_dir: Path,
    threads: int = 1,
) -> None:
    jobs = {inputs: features, test_inputs: test_features}
    if INPUTS.notes(inputs)["kind"] != "features":
        embed(settings, jobs, cache_dir, threads)
        return
    if settings.model.backbone:
        raise UserError("the data holds embeddings already, so leave out `model.backbone`.")
    for source, target in jobs.items():
        with FEATURES.appending(target, {"warnings": []}) as append:
            for batch in INPUTS.batches(source, 4096, FEATURES.schema.names):
                append(pa.table(batch))


def embed(settings: StageSettings, jobs: dict[Path, Path], cache_dir: Path, threads: int) -> None:
    # Imported here, since ready-made embeddings need neither torch nor transformers.
    from twotails.models.devices import start_device
    from twotails.models.embedding import embed_inputs
    from twotails.models.encoders import ImageEncoder, TextEncoder

    device, data = start_device(settings.device), next(iter(jobs))
    kind = INPUTS.notes(data)["kind"]
    notes: dict = {"backbone": settings.model.backbone_for(kind), "warnings": []}
    encoder: ImageEncoder | TextEncoder
    if kind == "image":
        encoder = ImageEncoder(settings.model, device, threads)
        notes["image_size"] = encoder.side
    else:
        encoder = TextEncoder(settings.model, device)
        notes["warnings"] = encoder.tokenizer.warn_of_cuts(
            encoder.tokenizer.count(text_batches(data))
        )
    for source, target in jobs.items():
        ids = INPUTS.read_arrow(source, ["example_id"])["example_id"]
        vectors = to_list_column(embed_inputs(source, encoder, cache_dir))
        FEATURES.write(target, {"example_id": ids, "features": vectors}, notes)


if __name__ == "__main__":
    run_stage(main)

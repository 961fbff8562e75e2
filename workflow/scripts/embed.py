"""Turn images or text into embeddings with a pretrained backbone, reusing what is cached."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.models.features import Shard, join_shards
from twotails.pipeline.embedding import embed_shard
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(
    settings: StageSettings,
    *,
    inputs: InFile,
    test_inputs: InFile,
    features: InFile,
    test_features: InFile,
    cache_dir: Path,
    threads: int = 1,
    shards: list[InFile] | None = None,
    test_shards: list[InFile] | None = None,
) -> None:
    if shards and test_shards:
        features.copy_from(join_shards(shards))
        test_features.copy_from(join_shards(test_shards))
    else:
        jobs = {inputs: features, test_inputs: test_features}
        embed_shard(settings, jobs, cache_dir, threads, Shard())


if __name__ == "__main__":
    run_stage(main)

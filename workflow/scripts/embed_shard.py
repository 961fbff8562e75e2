"""Embed one of `embed_shards` equal parts of the data and of the test set."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.models.features import Shard
from twotails.pipeline.embedding import embed_shard
from twotails.pipeline.stage import run_stage
from twotails.store.stored import InFile


def main(
    settings: StageSettings,
    *,
    shard: int,
    inputs: InFile,
    test_inputs: InFile,
    features: InFile,
    test_features: InFile,
    cache_dir: Path,
    threads: int = 1,
) -> None:
    jobs = {inputs: features, test_inputs: test_features}
    embed_shard(settings, jobs, cache_dir, threads, Shard(shard, settings.embed_shards))


if __name__ == "__main__":
    run_stage(main)

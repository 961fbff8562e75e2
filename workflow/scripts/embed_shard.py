"""Embed one of `embed_shards` equal parts of the data and of the test set."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.models.features import Shard, write_features
from twotails.pipeline.stage import run_stage


def main(
    settings: StageSettings,
    *,
    shard: int,
    inputs: Path,
    test_inputs: Path,
    features: Path,
    test_features: Path,
    cache_dir: Path,
    threads: int = 1,
) -> None:
    jobs = {inputs: features, test_inputs: test_features}
    write_features(settings, jobs, cache_dir, threads, Shard(shard, settings.embed_shards))


if __name__ == "__main__":
    run_stage(main)

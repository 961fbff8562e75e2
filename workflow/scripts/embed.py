"""Turn images or text into embeddings with a pretrained backbone, reusing what is cached."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.models.features import Shard, join_shards, write_features
from twotails.pipeline.stage import run_stage


def main(
    settings: StageSettings,
    *,
    inputs: Path,
    test_inputs: Path,
    features: Path,
    test_features: Path,
    cache_dir: Path,
    threads: int = 1,
    shards: list[Path] = [],  # noqa: B006 (never changed)
    test_shards: list[Path] = [],  # noqa: B006
) -> None:
    if shards:
        join_shards(shards, features)
        join_shards(test_shards, test_features)
    else:
        jobs = {inputs: features, test_inputs: test_features}
        write_features(settings, jobs, cache_dir, threads, Shard())


if __name__ == "__main__":
    run_stage(main)

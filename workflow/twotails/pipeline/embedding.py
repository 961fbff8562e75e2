"""A job's share of the embedding."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.modalities.registry import modality_of
from twotails.models.features import Shard, features_of
from twotails.store.embedding_cache import EmbeddingCache
from twotails.store.stored import InFile


def embed_shard(
    settings: StageSettings, jobs: dict[InFile, InFile], cache_dir: Path, threads: int, shard: Shard
) -> None:
    """`jobs` lead from inputs tables to features tables, the data before the test set."""
    if modality_of(next(iter(jobs)).notes).encoder:
        from twotails.models.devices import start_device  # Ready-made embeddings need no torch.

        start_device(settings.device)
    made = features_of(list(jobs), settings, EmbeddingCache(cache_dir), threads, shard)
    for output, features in zip(jobs.values(), made, strict=True):
        output.copy_from(features)

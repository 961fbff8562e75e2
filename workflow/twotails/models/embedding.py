"""Embed a table of inputs, taking from the cache whatever was embedded before."""

from pathlib import Path

import numpy as np
import pandas as pd

from twotails.config.experiment import StageSettings
from twotails.data.texts import text_batches
from twotails.errors import UserError
from twotails.models.devices import start_device
from twotails.models.encoders import ImageEncoder, TextEncoder
from twotails.progress import Progress, log
from twotails.store.embedding_cache import EmbeddingCache
from twotails.store.tables.data import FEATURES, INPUTS
from twotails.store.tables.vectors import to_list_column

# Each such piece is cached as soon as it is done, so a job that is stopped loses at most one.
ROWS_PER_PIECE = {ImageEncoder: 512, TextEncoder: 1024}


def embed_tables(
    settings: StageSettings,
    jobs: dict[Path, Path],
    spans: dict[Path, range],
    cache_dir: Path,
    threads: int,
) -> None:
    device, data = start_device(settings.device), next(iter(jobs))
    kind = INPUTS.notes(data)["kind"]
    notes: dict = {"backbone": settings.model.backbone_for(kind), "warnings": []}
    encoder: ImageEncoder | TextEncoder
    if kind == "image":
        encoder = ImageEncoder(settings.model, device, threads)
        notes["image_size"] = encoder.side
    else:
        encoder = TextEncoder(settings.model, device)
        counts = encoder.tokenizer.count(text_batches(data))
        notes["warnings"] = encoder.tokenizer.warn_of_cuts(counts)
    for source, target in jobs.items():
        span = spans[source]
        ids = INPUTS.read_arrow(source, ["example_id"])["example_id"][span.start : span.stop]
        vectors = to_list_column(embed_inputs(source, encoder, cache_dir, span))
        FEATURES.write(target, {"example_id": ids, "features": vectors}, notes)


def embed_inputs(
    inputs: Path, encoder: ImageEncoder | TextEncoder, cache_dir: Path, span: range | None = None
) -> np.ndarray:
    """Shape (rows of `inputs` or of `span`, dimensions)."""
    cache = EmbeddingCache(cache_dir / "embeddings" / encoder.identity)
    wanted = INPUTS.read(inputs, ["content_hash"])["content_hash"]
    codes, hashes = pd.factorize(wanted if span is None else wanted.iloc[span])
    features, missing = np.zeros((0, 0), dtype=np.float32), set(hashes)

    def keep(positions: np.ndarray, found: np.ndarray) -> None:
        nonlocal features
        if not features.size:
            features = np.empty((len(hashes), found.shape[1]), dtype=np.float32)
        features[positions] = found
        missing.difference_update(hashes[positions])

    for cached in cache.find(hashes):
        keep(*cached)
    if len(hashes):
        counts = f"{len(missing):,}", f"{len(hashes) - len(missing):,}"
        log.info("%s to embed, %s in the cache", *counts)
    progress, size = Progress("embedded", len(missing)), ROWS_PER_PIECE[type(encoder)]
    for batch in INPUTS.batches(inputs, size, span=span) if missing else ():
        new = {
            row["content_hash"]: row for row in batch.to_pylist() if row["content_hash"] in missing
        }
        if new:
            found = _encode(encoder, list(new.values()), progress)
            cache.add(list(new), found)
            keep(hashes.get_indexer(list(new)), found)
    return features[codes]


def _encode(
    encoder: ImageEncoder | TextEncoder, rows: list[dict], progress: Progress
) -> np.ndarray:
    order, pieces = [], []
    for positions, features in encoder.encode(rows):
        if not np.isfinite(features).all():
            raise UserError("the model gave an embedding that is not finite. Try another one.")
        order.append(positions)
        pieces.append(features)
        progress.advance(len(positions))
    return np.concatenate(pieces)[np.argsort(np.concatenate(order))]

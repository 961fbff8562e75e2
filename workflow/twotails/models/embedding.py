"""Embed a table of inputs, taking from the cache whatever was embedded before."""

from pathlib import Path

import numpy as np
import pandas as pd

from twotails.data.embedding_cache import EmbeddingCache
from twotails.errors import UserError
from twotails.models.encoders import ImageEncoder, TextEncoder
from twotails.progress import Progress, log
from twotails.tables.data import INPUTS

# Each such piece is cached as soon as it is done, so a job that is stopped loses at most one.
ROWS_PER_PIECE = {ImageEncoder: 256, TextEncoder: 1024}


def embed_inputs(inputs: Path, encoder: ImageEncoder | TextEncoder, cache_dir: Path) -> np.ndarray:
    """Shape (rows of `inputs`, dimensions)."""
    cache = EmbeddingCache(cache_dir / "embeddings" / encoder.identity)
    codes, hashes = pd.factorize(INPUTS.read(inputs, ["content_hash"])["content_hash"])
    missing = set(hashes)
    for positions, _ in cache.find(hashes):
        missing -= set(hashes[positions])
    if len(hashes):
        log.info(
            "%s to embed, %s in the cache", f"{len(missing):,}", f"{len(hashes) - len(missing):,}"
        )

    progress = Progress("embedded", len(missing))
    for batch in INPUTS.batches(inputs, ROWS_PER_PIECE[type(encoder)]) if missing else ():
        new = {
            row["content_hash"]: row for row in batch.to_pylist() if row["content_hash"] in missing
        }
        if new:
            cache.add(list(new), _encode(encoder, list(new.values()), progress))
            missing -= new.keys()

    features = np.zeros((0, 0), dtype=np.float32)
    for positions, found in cache.find(hashes):
        if not features.size:
            features = np.full((len(hashes), found.shape[1]), np.nan, dtype=np.float32)
        features[positions] = found
    if len(features) < len(hashes) or np.isnan(features).any():
        raise UserError(f"{cache.folder} was emptied while it was in use. Run again.")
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

"""Embeddings kept by the hash of their content, so that nothing is embedded twice."""

from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd

from twotails.errors import UserError
from twotails.progress import log
from twotails.store.tables.data import CACHED_EMBEDDINGS
from twotails.store.tables.vectors import to_list_column, to_matrix


class EmbeddingCache:
    """A folder of small tables that are only ever added, so any number of jobs can share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def of(self, encoder_identity: str) -> "EmbeddingCache":
        return EmbeddingCache(self.folder / "embeddings" / encoder_identity)

    def add(self, hashes: list[str], features: np.ndarray) -> None:
        rows = {"content_hash": hashes, "features": to_list_column(features)}
        CACHED_EMBEDDINGS.write(self.folder / f"{uuid4().hex}.parquet", rows)

    def find(self, hashes: pd.Index) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pairs of positions in the unique `hashes`, and their embeddings."""
        for piece in sorted(self.folder.glob("[!.]*.parquet")):
            try:
                held = CACHED_EMBEDDINGS.read(piece, ["content_hash"])["content_hash"]
                positions = hashes.get_indexer(held)
                if (is_wanted := positions >= 0).any():
                    features = CACHED_EMBEDDINGS.read_arrow(piece, ["features"])["features"]
                    yield positions[is_wanted], to_matrix(features)[is_wanted]
            except (UserError, OSError):
                log.warning("%s is damaged, so what it held is embedded again", piece)

"""Write the features table: from a backbone, from ready-made embeddings, or from its shards."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from twotails.config.experiment import StageSettings
from twotails.errors import UserError
from twotails.store.tables.data import FEATURES, INPUTS
from twotails.store.tables.table import Table

ROWS_AT_ONCE = 4096


class Shard(NamedTuple):
    number: int = 0
    total: int = 1

    def span(self, rows: int) -> range:
        return range(self.number * rows // self.total, (self.number + 1) * rows // self.total)


def write_features(
    settings: StageSettings, jobs: dict[Path, Path], cache_dir: Path, threads: int, shard: Shard
) -> None:
    """`jobs` lead from inputs tables to features tables, the data before the test set."""
    if INPUTS.notes(next(iter(jobs)))["kind"] != "features":
        # Imported here, since ready-made embeddings need neither torch nor transformers.
        from twotails.models.embedding import embed_tables

        spans = {source: shard.span(INPUTS.count(source)) for source in jobs}
        embed_tables(settings, jobs, spans, cache_dir, threads)
        return
    if settings.model.backbone:
        raise UserError("the data holds embeddings already, so leave out `model.backbone`.")
    for source, target in jobs.items():
        with FEATURES.appending(target, {"warnings": []}) as append:
            for piece in _pieces(INPUTS, source, shard.span(INPUTS.count(source))):
                append(piece)


def join_shards(shards: list[Path], features: Path) -> None:
    with FEATURES.appending(features, FEATURES.notes(shards[0])) as append:
        for shard in shards:
            for piece in _pieces(FEATURES, shard):
                append(piece)


def _pieces(table: Table, path: Path, span: range | None = None) -> Iterator[pa.Table]:
    return map(pa.table, table.batches(path, ROWS_AT_ONCE, FEATURES.schema.names, span))

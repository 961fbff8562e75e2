"""The neighbours table, to and from row numbers. Its ids would take gigabytes in one piece."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from twotails.store.stored import InMemory, Stored
from twotails.store.tables.scores import NEIGHBOURS

ROWS_AT_ONCE = 2**20
ID_COLUMNS = {"query": "example_id", "neighbour": "neighbour_id"}


def to_neighbours_table(pairs: pd.DataFrame, example_ids: pd.Series) -> Stored:
    """`pairs` are as `nearest` gives them."""
    ids = pa.array(example_ids)

    def pieces() -> Iterator[dict]:
        for start in range(0, len(pairs), ROWS_AT_ONCE):
            piece = dict(pairs.iloc[start : start + ROWS_AT_ONCE].items())
            yield piece | {
                name: ids.take(piece[key].to_numpy()) for key, name in ID_COLUMNS.items()
            }

    return InMemory(NEIGHBOURS, pieces)


def read_neighbours(table: Stored, example_ids: pd.Series, most: int | None = None) -> pd.DataFrame:
    """The `most` nearest of each, with `query` and `neighbour` as positions in `example_ids`."""
    ids, pieces = pa.array(example_ids).cast(pa.string()), []
    for batch in table.batches(ROWS_AT_ONCE):
        near = batch.filter(pc.less_equal(batch["rank"], most)) if most else batch
        piece = {key: pc.index_in(near[name], ids) for key, name in ID_COLUMNS.items()}
        pieces.append(pa.table(piece | {key: near[key] for key in ("rank", "distance")}))
    return pa.concat_tables(pieces).to_pandas()

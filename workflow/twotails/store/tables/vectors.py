"""Matrices to and from Arrow list columns, without a loop over rows."""

import numpy as np
import pyarrow as pa


def to_list_column(matrix: np.ndarray) -> pa.ListArray:
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, np.ascontiguousarray(matrix).reshape(-1))


def to_matrix(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """The lists, all of one length, as the rows of a new matrix."""
    lists = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    values = lists.flatten().to_numpy(zero_copy_only=False, writable=True)
    return values.reshape(len(lists), len(lists[0]) if len(lists) else 0)

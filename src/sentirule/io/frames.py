"""A table in memory as Arrow batches, so that it is read just as a file is."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io.arrays import string_array

_BATCH_ROWS = 65_536
_MISSING = ("None", "nan", "<NA>", "NaT")


def frame_batches(frame: object) -> Iterator[pa.RecordBatch]:
    """A Polars, pandas or Arrow table, a dict of columns, a list of records, or one column."""
    if isinstance(frame, list) and frame and all(isinstance(row, Mapping) for row in frame):
        keys = dict.fromkeys(key for row in frame for key in row)
        frame = {key: [row.get(key) for row in frame] for key in keys}
    if isinstance(frame, pa.Table | pa.RecordBatch):
        columns = list(zip(frame.column_names, frame.columns, strict=True))
    elif hasattr(frame, "get_columns"):
        columns = [(column.name, column) for column in frame.get_columns()]
    elif hasattr(frame, "keys") and hasattr(frame, "items") and getattr(frame, "ndim", 2) == 2:
        columns = list(frame.items())
    else:
        columns = [("text", frame)]
    arrays = [_as_array(column) for _, column in columns]
    if len(set(map(len, arrays))) > 1:
        raise InputError("The columns differ in length. Give each one a value for every row.")
    table = pa.Table.from_arrays(arrays, names=[str(name) for name, _ in columns])
    yield from table.combine_chunks().to_batches(_BATCH_ROWS)


def _as_array(column: object) -> pa.Array | pa.ChunkedArray:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    if isinstance(column, str | bytes) or not isinstance(column, Iterable):
        raise InputError(f"Expected a table or a column, not one {type(column).__name__}.")
    if isinstance(column, np.ndarray) and column.shape[1:] == (1,):
        column = column[:, 0]
    cells = column if hasattr(column, "dtype") else list(column)
    if str(getattr(cells, "dtype", "")) != "Object":  # Polars would give these objects' addresses
        convert = getattr(cells, "to_arrow", lambda: pa.array(cells, from_pandas=True))
        with suppress(pa.ArrowException, TypeError, OverflowError, UnicodeError):
            if not isinstance((array := convert()).type, pa.BaseExtensionType):
                return array
    # Values of mixed types, or of one that Arrow lacks, are read as they print.
    return string_array(
        [None if type(c) is not str and str(c) in _MISSING else str(c) for c in cells]
    )

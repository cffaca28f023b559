"""Parquet in batches that fit in memory, however tightly the file packs them."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sentirule.errors import InputError
from sentirule.io import limits, streams

_MOST_ROWS = 8192
_DELTA_ROWS = 1024  # their size shows only when they are read
_WORST_BATCH_BYTES = 64 << 20  # if every row of a batch held the longest values
_BUFFERING = {"buffer_size": 1 << 20, "pre_buffer": False}


def read_parquet(source: Path | pa.Buffer) -> Iterator[pa.RecordBatch]:
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    with pq.ParquetFile(source, **_BUFFERING) as file:
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        stored = sum(group.total_byte_size + group.num_rows * group.num_columns for group in groups)
        _check_size(size, stored)
        # A value that is stored once, in a dictionary, is copied into each row that uses it.
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        # Arrow cannot read the delta encodings as a dictionary.
        delta = {c.path_in_schema for c in chunks if any("DELTA" in e for e in c.encodings)}
        leaves = [column.path for column in file.schema if column.path not in delta]
        with pq.ParquetFile(source, read_dictionary=leaves, **_BUFFERING) as packed:
            firsts = (next(packed.iter_batches(1, [at]), None) for at in range(len(groups)))
            longest = max((_shared_bytes(row, longest=True) for row in firsts if row), default=0)
            if longest * file.metadata.num_rows > _room(size):
                for batch in packed.iter_batches(_MOST_ROWS):
                    _check_size(size, stored := stored + _shared_bytes(batch, longest=False))
        usual = streams.BLOCK_BYTES * file.metadata.num_rows // (stored + 1)
        most = _DELTA_ROWS if delta else _MOST_ROWS
        rows = max(min(usual, _WORST_BATCH_BYTES // (longest + 1), most), 1)
        unpacked = 0
        for batch in file.iter_batches(rows, use_threads=False):
            _check_size(size, unpacked := unpacked + batch.nbytes)
            batch.validate(full=True)  # nothing else checks that its strings are UTF-8
            yield batch.replace_schema_metadata()


def _room(size: int) -> int:
    return limits.MAX_UNPACKED_BYTES + limits.MAX_PACKING * size


def _check_size(size: int, unpacked: int) -> None:
    if unpacked > _room(size):
        raise InputError(
            f"Its {size:,} bytes unpack to more than the limit of {_room(size):,}. Save it as CSV."
        )


def _shared_bytes(cells: pa.Array | pa.RecordBatch, *, longest: bool) -> int:
    """The bytes of all the values that come from a dictionary, or of each dictionary's longest."""
    if isinstance(cells, pa.RecordBatch | pa.StructArray):
        fields = cells.columns if isinstance(cells, pa.RecordBatch) else cells.flatten()
        return sum(_shared_bytes(field, longest=longest) for field in fields)
    if pa.types.is_nested(cells.type):
        return _shared_bytes(cells.values, longest=longest)
    if not pa.types.is_dictionary(cells.type):
        return 0
    sizes = pc.binary_length(cells.dictionary)
    return (pc.max(sizes) if longest else pc.sum(sizes.take(cells.indices))).as_py() or 0

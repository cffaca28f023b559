"""Parquet in batches that fit in memory, however tightly the file packs them."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sentirule.errors import InputError
from sentirule.io import limits, streams

_MOST_ROWS = 8192
_WORST_BATCH_BYTES = 64 << 20  # if every row of a batch held the longest values


def read_parquet(source: Path | pa.Buffer) -> Iterator[pa.RecordBatch]:
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    room = limits.MAX_UNPACKED_BYTES + limits.MAX_PACKING * size
    too_large = InputError(
        f"Its {size:,} bytes unpack to more than the limit of {room:,}. Save it as CSV."
    )
    with pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as file:
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        if sum(group.total_byte_size for group in groups) > room:
            raise too_large
        # A value that is stored once is copied into each row that uses it.
        leaves = [column.path for column in file.schema]
        with pq.ParquetFile(
            source, read_dictionary=leaves, buffer_size=1 << 20, pre_buffer=False
        ) as packed:
            for at, group in enumerate(groups):
                for first in packed.iter_batches(1, [at], use_threads=False):
                    longest = sum(map(_longest_shared, first.columns))
                    usual = streams.BLOCK_BYTES * group.num_rows // (group.total_byte_size + 1)
                    rows = max(min(usual, _WORST_BATCH_BYTES // (longest + 1), _MOST_ROWS), 1)
                    break
                else:
                    continue
                for batch in file.iter_batches(rows, [at], use_threads=False):
                    if (room := room - batch.nbytes) < 0:
                        raise too_large
                    batch.validate(full=True)  # nothing else checks that its strings are UTF-8
                    yield batch.replace_schema_metadata()


def _longest_shared(column: pa.Array) -> int:
    """The bytes of the longest value in a column's dictionary, summed over its fields."""
    if pa.types.is_struct(column.type):
        return sum(map(_longest_shared, column.flatten()))
    if pa.types.is_nested(column.type):
        return _longest_shared(column.values)
    if not pa.types.is_dictionary(column.type):
        return 0
    return pc.max(pc.binary_length(column.dictionary)).as_py() or 0

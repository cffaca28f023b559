"""Scoring a file batch by batch, while the batches around it are read and written."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from sentirule.errors import InputError
from sentirule.progress import track
from sentirule.terminal import excerpt
from sentirule.threads import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 2  # batches that wait or are being scored; this bounds the memory


def worked_ahead(
    work: Callable[[Item], Result], batches: Iterable[Item], output: Path | None
) -> Iterator[tuple[Item, Result]]:
    """Each batch with its result, in order.

    Only `work` leaves the calling thread. Reading and writing can block for ever on a pipe, so they
    stay where Ctrl-C reaches them.
    """
    if output or not sys.stdout.isatty():  # a bar would draw over the rows
        batches = track(batches, "Scoring batches")
    batches = iter(batches)
    for batch in batches:
        # The first runs here, so that a short file starts no thread, and compiling can be stopped.
        yield batch, work(batch)
        if thread_count() > 1:
            break
    pending: deque[tuple[Item, Future[Result]]] = deque()
    pool = ThreadPoolExecutor(1)
    try:
        for batch in batches:
            pending.append((batch, pool.submit(work, batch)))
            if len(pending) > _AHEAD:
                done, result = pending.popleft()
                yield done, result.result()
        for done, result in pending:
            yield done, result.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def with_columns(rows: pa.RecordBatch, columns: dict[str, pa.Array], prefix: str) -> pa.RecordBatch:
    """The input's rows, with our columns after theirs."""
    names = [prefix + name for name in columns]
    if clashes := set(names) & set(rows.column_names):
        raise InputError(
            f"The column {excerpt(min(clashes))} first appears late in the input, and one of ours "
            "has its name. Rename it, or give it to the first row too."
        )
    return pa.RecordBatch.from_arrays(
        [*rows.columns, *columns.values()], names=[*rows.column_names, *names]
    )

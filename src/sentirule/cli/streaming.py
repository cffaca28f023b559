"""Scoring a file batch by batch, while the batches around it are read and written."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from sentirule.errors import InputError
from sentirule.progress import track
from sentirule.terminal import excerpt
from sentirule.threads import map_ahead

Item = TypeVar("Item")
Result = TypeVar("Result")


def worked_ahead(
    work: Callable[[Item], Result], batches: Iterable[Item], output: Path | None
) -> Iterator[tuple[Item, Result]]:
    """Each batch with its result, in order. Only `work` leaves the calling thread."""
    if output or not sys.stdout.isatty():  # a bar would draw over the rows
        batches = track(batches, "Scoring batches")
    return map_ahead(lambda batch: (batch, work(batch)), batches)


def with_columns(
    rows: pa.RecordBatch, columns: dict[str, pa.Array], new_names: dict[str, str]
) -> pa.RecordBatch:
    """The input's rows, with our columns after theirs."""
    names = [new_names[name] for name in columns]
    if clashes := set(names) & set(rows.column_names):
        raise InputError(
            f"The column {excerpt(min(clashes))} first appears late in the input, and one of ours "
            "has its name. Rename it, or give it to the first row too."
        )
    return pa.RecordBatch.from_arrays(
        [*rows.columns, *columns.values()], names=[*rows.column_names, *names]
    )

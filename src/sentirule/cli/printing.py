"""Results on standard output, for a person or for a script."""

import json
import logging
import math
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from sentirule.terminal import safe_for_terminal

if TYPE_CHECKING:
    import polars as pl

SHOWN_ROWS = 40
_WIDE = 10_000  # a pipe has no width, so nothing is wrapped or cut


def write_or_drop(stream: TextIO | None, text: str) -> None:
    """A reader that leaves early, as `head` does, must not stop the work that is still to do."""
    if stream is not None:
        try:
            stream.write(text)
            stream.flush()
        except BrokenPipeError:
            discard(stream)


def discard(stream: TextIO) -> None:
    """Send what is left of a stream nowhere, so that it cannot fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def announce(message: object) -> None:
    """One line on standard error, such as a source's ledger."""
    logging.getLogger("sentirule").info("%s", message)


def print_line(line: str = "") -> None:
    write_or_drop(sys.stdout, safe_for_terminal(line) + "\n")


def print_json(result: object) -> None:
    """NumPy values become plain ones, and a number that is not finite becomes null."""
    print_line(json.dumps(_plain(result), indent=2, default=str))


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_rich(renderable: object) -> None:
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else _WIDE, highlight=False)
    with console.capture() as captured:
        console.print(renderable)
    write_or_drop(sys.stdout, "\n".join(line.rstrip() for line in captured.get().split("\n")))


def print_table(
    headers: Sequence[object], rows: Iterable[Sequence[object]], title: str = ""
) -> None:
    """Aligned columns. Floats get three decimals, None is a dash, and text is never markup."""
    from rich.table import Column, Table
    from rich.text import Text

    rows = list(rows)
    columns = [
        Column(
            Text(safe_for_terminal(str(header))),
            justify="left" if not at or any(isinstance(row[at], str) for row in rows) else "right",
            overflow="fold",
        )
        for at, header in enumerate(headers)
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    if title:
        print_line(title)
    print_rich(table)


def _cell(value: object) -> str:
    value = _plain(value)
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if type(value) is int:
        return f"{value:,}"
    return "-" if value is None else safe_for_terminal(str(value))


def output_frame(
    frame: "pl.DataFrame",
    output: Path | None,
    as_json: bool,
    *,
    inputs: Iterable[str | os.PathLike[str]] = (),
) -> None:
    """Send a table to a file, to a pipe as CSV or JSON, or to a terminal as its first rows."""
    from sentirule.io.writing import write_table

    if output or as_json or not sys.stdout.isatty():
        default = ".json" if as_json else ".csv"
        write_table(frame, output, inputs=inputs, default=default)
        return
    print_table(frame.columns, frame.head(SHOWN_ROWS).iter_rows())
    if len(frame) > SHOWN_ROWS:
        announce(
            f"These are the first {SHOWN_ROWS} of {len(frame):,} rows. Write all with -o FILE."
        )

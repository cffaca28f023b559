"""`sentirule reproduce`: a paper's tables, with its figures beside ours."""

from dataclasses import asdict
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sentirule.cli import options
from sentirule.cli.printing import print_json, print_line, print_table
from sentirule.errors import InputError

if TYPE_CHECKING:
    from sentirule.papers.results import Row

_PAPERS = ("ar-svs", "rff-rls")


def reproduce(
    paper: Annotated[str, Argument(metavar="ar-svs|rff-rls", show_default=False)],
    data: Annotated[
        Path,
        Option("--data", metavar="DIR", envvar="SENTIRULE_DATA", help="The folder of data sets."),
    ] = Path("data"),
    table: Annotated[
        str | None, Option("--table", metavar="N", help="One table. By default, all of them.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="A folder for the paper's figures."),
    ] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Rerun a paper's tables, and show its figures beside ours.

    \b
    Example:
      sentirule reproduce ar-svs --data data --table 2
    """
    if paper not in _PAPERS:
        raise InputError(f"The paper is {' or '.join(_PAPERS)}, not {paper!r}.")
    if output:
        output.mkdir(parents=True, exist_ok=True)
    tables = import_module(f"sentirule.papers.{paper.replace('-', '_')}")
    rows = tables.reproduce(data, table, seed=seed, output=output)
    if as_json:
        print_json(list(map(asdict, rows)))
        return
    for (number, dataset), group in groupby(rows, lambda row: (row.table, row.dataset)):
        _print_rows(f"Table {number}: {dataset}", list(group))
        print_line()


def _print_rows(title: str, rows: "list[Row]") -> None:
    headers, notes = ["method", "metric", "paper", "ours", "majority"], {row.note for row in rows}
    cells: list[list[Any]] = [
        [row.method, row.metric, row.paper, _with_deviation(row), row.majority, row.note]
        for row in rows
    ]
    if len(notes) > 1:
        headers.append("note")
    elif rows[0].note:
        title += f" ({rows[0].note})"
    print_table(headers, [line[: len(headers)] for line in cells], title)


def _with_deviation(row: "Row") -> Any:
    return row.ours if row.std is None else f"{row.ours:.3f} ± {row.std:.3f}"

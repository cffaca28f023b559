"""Writing a table in batches, in the format that its extension names."""

import gzip
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io import formats
from sentirule.io.atomic import atomic_output
from sentirule.io.folders import Location
from sentirule.io.names import listing, unique_names
from sentirule.terminal import safe_for_terminal

if TYPE_CHECKING:
    import polars as pl

Table: TypeAlias = "pa.RecordBatch | pa.Table | pl.DataFrame"
_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx")


def new_column_prefix(existing: Iterable[str], new: Sequence[str]) -> str:
    """What to put before every new name so that none clashes with an input column. Often ""."""
    taken = {name.strip().casefold() for name in existing}
    prefix, number = "", 1
    while any((prefix + name).casefold() in taken for name in new):
        prefix, number = f"sentirule{number if number > 1 else ''}_", number + 1
    return prefix


def new_column_names(existing: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """What to call each new column. Many inputs have a `language`, and it renames only ours."""
    others = [name for name in new if name != "language"]
    prefix = new_column_prefix(existing, others)
    names = {name: prefix + name for name in new}
    if "language" in names:
        names["language"] = new_column_prefix(existing, [names["language"]]) + names["language"]
    return names


def check_output(path: Location, inputs: Iterable[Location]) -> None:
    """Refuse an output that would replace one of the inputs, or that has nowhere to go."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"The folder {target.parent} does not exist. Create it first.")
    if _is_among(target, inputs):
        raise InputError(f"{path} is also an input, and would be lost. Write to another file.")


def _is_among(target: Path, inputs: Iterable[Location]) -> bool:
    sources = (Path("/dev/stdin" if str(source) == "-" else source) for source in inputs)
    return target.is_file() and any(path.exists() and path.samefile(target) for path in sources)


@contextmanager
def table_writer(
    path: Location | None, *, inputs: Iterable[Location] = (), default: str = ".csv"
) -> Iterator[Callable[[Table], None]]:
    """Give a function that appends an Arrow batch or table, or a Polars frame, to one output.

    Args:
        path: The file, which appears only if the block ends well; None or "-" is standard output.
        inputs: Files that the output must not replace.
        default: The format of standard output or a device, as an extension.
    """
    with ExitStack() as stack:
        if path is None or str(path) == "-":
            if _is_among(Path("/dev/stdout"), inputs):
                raise InputError("The output is redirected to an input. Write to another file.")
            suffix = default
            sys.stdout.flush()
            stream = cast(BinaryIO, _Terminal() if sys.stdout.isatty() else sys.stdout.buffer)
        else:
            check_output(path, [*inputs, "-"])
            name = Path(path).name.lower()
            device = Path(path).exists() and not Path(path).is_file()
            suffix = Path(name.removesuffix(".gz")).suffix or (default if device else "")
            if suffix not in _SUFFIXES:
                raise InputError(f"{path}: the name must end in one of {', '.join(_SUFFIXES)}.")
            stream = stack.enter_context(atomic_output(path))
            if name.endswith(".gz"):
                packed = gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0)
                stream = cast(BinaryIO, stack.enter_context(packed))
        append = stack.enter_context(formats.open_format(suffix, stream))
        headers: list[str] = []

        def write(rows: Table) -> None:
            for batch in _as_batches(rows):
                if not headers:
                    headers.extend(batch.column_names)
                append(batch if suffix in formats.JSON_SUFFIXES else _aligned(batch, headers))

        yield write
    if path is None or str(path) == "-":
        sys.stdout.flush()


def write_table(
    rows: Table, path: Location | None, *, inputs: Iterable[Location] = (), default: str = ".csv"
) -> None:
    """Write one whole table, with the options of `table_writer`."""
    with table_writer(path, inputs=inputs, default=default) as write:
        write(rows)


def write_workbook(
    sheets: Mapping[str, Table], path: Location, *, inputs: Iterable[Location] = ()
) -> None:
    """Write tables as the sheets of one workbook. A sheet's name has 31 characters at most."""
    check_output(path, inputs)
    with atomic_output(path) as stream, formats.open_workbook(stream) as add_sheet:
        for name, rows in sheets.items():
            append = add_sheet(name)
            for batch in _as_batches(rows):
                append(batch)


class _Terminal:
    def write(self, data: bytes) -> None:
        sys.stdout.write(safe_for_terminal(bytes(data).decode()))


def _as_batches(rows: Table) -> list[pa.RecordBatch]:
    if isinstance(rows, pa.RecordBatch):
        return [rows]
    table = rows if isinstance(rows, pa.Table) else rows.to_arrow()
    empty = [pa.nulls(0, field.type) for field in table.schema]
    return table.to_batches(16_384) or [pa.RecordBatch.from_arrays(empty, schema=table.schema)]


def _aligned(batch: pa.RecordBatch, headers: list[str]) -> pa.RecordBatch:
    """The batch under the header that is already written."""
    if batch.column_names == headers:
        return batch
    columns = dict(zip(unique_names(batch.column_names), batch.columns, strict=True))
    ordered = [columns.pop(name, pa.nulls(len(batch))) for name in unique_names(headers)]
    if columns:
        raise InputError(
            f"The first rows lack {listing(list(columns))}, so the header does too. "
            "Write to a .jsonl file, in which each row has its own keys."
        )
    return pa.RecordBatch.from_arrays(ordered, names=headers)

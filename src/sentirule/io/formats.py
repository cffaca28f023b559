"""The output formats. Each is a context that gives a function to append one batch."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from json.encoder import encode_basestring
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io.arrays import (
    CACHED_BYTES,
    as_strings,
    from_numpy,
    is_json,
    join_strings,
    string_array,
    string_scalar,
    to_mask,
)
from sentirule.io.names import unique_names
from sentirule.terminal import excerpt
from sentirule.threads import map_threads

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

Append = Callable[[pa.RecordBatch], None]
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_FORMULA = r"^([\s\pZ]*[-=+@＝＋－＠]|[\t\r])"
# By its first byte: any sign, and those that begin the wider spaces and signs in UTF-8.
_MAY_START_FORMULA = np.isin(np.arange(256), [*b"-=+@ \t\r\n\f\v\xc2\xe1\xe2\xe3\xef"])
_NUMBER_OR_SIGN = r"^ *(?:[-+][$€£]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)? ?[%€]?|[-+]+) *$"
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767


def open_format(suffix: str, stream: BinaryIO) -> AbstractContextManager[Append]:
    if suffix in JSON_SUFFIXES:
        return _json(stream, lines=suffix != ".json")
    if suffix == ".parquet":
        return _parquet(stream)
    if suffix == ".xlsx":
        return _one_sheet(stream)
    return _delimited(stream, "\t" if suffix == ".tsv" else ",")


def _bytes(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """All the strings of an array end to end, without a copy, and where each starts and ends."""
    if not len(cells):
        return np.zeros(0, np.uint8), np.zeros(1, np.int32)
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def _holding(cells: pa.Array, marks: bytes) -> np.ndarray:
    """Which cells hold any of these bytes. It is several times faster than a pattern."""
    data, bounds = _bytes(cells)
    found = np.zeros(len(data) + 1, bool)
    for at in range(0, len(data), CACHED_BYTES):
        for mark in marks:
            found[:-1][at : at + CACHED_BYTES] |= data[at : at + CACHED_BYTES] == mark
    if not found.any():
        return np.zeros(len(cells), bool)
    return np.logical_or.reduceat(found, bounds[:-1]) & (np.diff(bounds) > 0)


def _is_number(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def _formulas(cells: pa.Array) -> np.ndarray:
    """Which cells a spreadsheet would run."""
    data, bounds = _bytes(cells)
    if not len(data):
        return np.zeros(len(cells), bool)
    risky = _MAY_START_FORMULA[data.take(bounds[:-1], mode="clip")]
    if risky.any():
        some = cells.filter(from_numpy(risky))
        matches = (pc.match_substring_regex(some, p) for p in (_FORMULA, _NUMBER_OR_SIGN))
        risky[risky] = to_mask(pc.and_not(*matches))
    return risky


@contextmanager
def _delimited(stream: BinaryIO, delimiter: str) -> Iterator[Append]:
    """Arrow's own writer quotes every string, which `cut` and `awk` would then see."""
    marks, separator, started = string_array(["", '"', "'", "\"'"]), string_scalar(delimiter), False

    def parts(column: pa.Array) -> list[pa.Array]:
        if _is_number(column) or pa.types.is_boolean(column.type):
            return [as_strings(column)]
        cells = as_strings(column)
        quoted, risky = _holding(cells, f'"\r\n{delimiter}'.encode()), _formulas(cells)
        if not (quoted.any() or risky.any()):
            return [cells]
        # An apostrophe makes a spreadsheet show a formula as text.
        opening, closing = (marks.take(from_numpy(n)) for n in (quoted + 2 * risky, quoted + 0))
        return [opening, pc.replace_substring(cells, '"', '""'), closing]

    def write(columns: list[pa.Array]) -> None:
        line = [part for cells in map_threads(parts, columns) for part in (*cells, separator)]
        stream.write(_bytes(join_strings([*line[:-1], string_scalar("\n")], ""))[0].data)

    def append(batch: pa.RecordBatch) -> None:
        nonlocal started
        if not started:
            write([string_array([name]) for name in batch.column_names])
            started = True
        write(batch.columns)

    yield append


def _json_strings(cells: pa.Array) -> pa.Array:
    """Most strings only need quotes around them, and Python escapes the others."""
    quote, special = string_scalar('"'), pc.match_substring_regex(cells, r'[\x00-\x1f"\\]')
    escaped = string_array(list(map(encode_basestring, cells.filter(special).to_pylist())))
    quoted = pc.binary_join_element_wise(quote, cells, quote, string_scalar(""))
    return pc.replace_with_mask(quoted, special, escaped)


def _json_values(column: pa.Array) -> pa.Array:
    if is_json(column):
        cells = column.storage
    elif pa.types.is_floating(column.type):
        cells = pc.if_else(pc.is_finite(column), as_strings(column), string_scalar("null"))
    elif _is_number(column) or pa.types.is_boolean(column.type) or pa.types.is_nested(column.type):
        cells = as_strings(column)
    else:
        cells = _json_strings(as_strings(column))
    return pc.coalesce(cells, string_scalar("null"))


@contextmanager
def _json(stream: BinaryIO, *, lines: bool) -> Iterator[Append]:
    started = False

    def append(batch: pa.RecordBatch) -> None:
        nonlocal started
        parts: list[pa.Array | pa.Scalar] = []
        opening = "{" if lines else ",\n{"
        for name, column in zip(unique_names(batch.column_names), batch.columns, strict=True):
            key = f"{', ' if parts else opening}{json.dumps(name, ensure_ascii=False)}: "
            parts += [string_scalar(key), _json_values(column)]
        rows = _bytes(join_strings([*parts, string_scalar("}\n" if lines else "}")], ""))[0].data
        stream.write(rows if lines or started else rows[1:])  # no comma before the first row
        started = started or len(batch) > 0

    stream.write(b"" if lines else b"[")
    yield append
    stream.write(b"" if lines else b"\n]\n")


@contextmanager
def _parquet(stream: BinaryIO) -> Iterator[Append]:
    import pyarrow.parquet

    writer = None

    def append(batch: pa.RecordBatch) -> None:
        nonlocal writer
        columns = [as_strings(column) if is_json(column) else column for column in batch.columns]
        batch = pa.RecordBatch.from_arrays(columns, names=unique_names(batch.column_names))
        if writer is None:
            writer = stack.enter_context(pyarrow.parquet.ParquetWriter(stream, batch.schema))
        try:
            batch = batch.cast(writer.schema)
        except pa.ArrowException:
            raise InputError(
                "A column changes its type between the input files. Write to .csv or .jsonl."
            ) from None
        writer.write_batch(batch)

    with ExitStack() as stack:
        yield append


@contextmanager
def _one_sheet(stream: BinaryIO) -> Iterator[Append]:
    with open_workbook(stream) as add_sheet:
        yield add_sheet(None)


@contextmanager
def open_workbook(stream: BinaryIO) -> Iterator[Callable[[str | None], Append]]:
    """Give a function that starts a sheet with a name."""
    import shutil
    import tempfile

    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as packed:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(packed, options)
        try:
            yield lambda name: _Sheet(book.add_worksheet(name)).append
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None  # the OSError that it wraps, such as a full disk
        packed.seek(0)
        shutil.copyfileobj(packed, stream)


class _Sheet:
    def __init__(self, sheet: "Worksheet") -> None:
        self._sheet, self._row = sheet, 0
        sheet.freeze_panes(1, 0)

    def append(self, batch: pa.RecordBatch) -> None:
        if max(self._row, 1) + len(batch) > _SHEET_ROWS or batch.num_columns > _SHEET_COLUMNS:
            raise InputError(
                f"A workbook holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns at most. "
                "Write to .csv or .parquet."
            )
        if self._row == 0:
            self._write_row(batch.column_names)
        for cells in zip(*map(_sheet_values, batch.columns), strict=True):
            self._write_row(cells)

    def _write_row(self, cells: Sequence[object]) -> None:
        sheet, row = self._sheet, self._row
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write(row, column, cell)
            elif len(cell.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
                raise InputError(
                    f"Data row {row:,} has a cell, {excerpt(cell)}, of more than the "
                    f"{_CELL_CHARACTERS:,} characters that a workbook holds. Write to .csv."
                )
            elif cell.startswith("<r>"):  # XlsxWriter would copy this into the sheet as XML
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
            elif cell:
                sheet.write_string(row, column, cell)
        self._row += 1


def _sheet_values(column: pa.Array) -> Sequence[object]:
    """Numbers where a spreadsheet would show the very same digits, and strings otherwise."""
    if pa.types.is_floating(column.type):
        return [
            cell if not cell or math.isfinite(cell) else str(cell) for cell in column.to_pylist()
        ]
    if pa.types.is_boolean(column.type):
        return column.to_pylist()
    cells = as_strings(column)
    plain = pc.match_substring_regex(cells, r"^(0|-?[1-9]\d{0,9})(\.\d{0,4}[1-9])?$")
    if pc.all(pc.or_(plain, pc.equal(cells, string_scalar("")))).as_py():
        return [float(cell) if cell else None for cell in cells.to_pylist()]
    return cells.to_pylist()

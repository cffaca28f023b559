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
    as_strings,
    is_json,
    join_strings,
    string_array,
    string_scalar,
    to_mask,
)
from sentirule.io.names import unique_names
from sentirule.terminal import excerpt

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

Append = Callable[[pa.RecordBatch], None]
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_FORMULA = r"^([\s\pZ]*[-=+@＝＋－＠]|[\t\r])"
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


def _concatenated(lines: pa.Array) -> memoryview:
    """All the strings of an array end to end, without a copy."""
    if not len(lines):
        return memoryview(b"")
    _, offsets, data = lines.buffers()
    ends = np.frombuffer(offsets, np.int32)[lines.offset :]
    return memoryview(data)[ends[0] : ends[len(lines)]]


def _is_number(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def _without_formulas(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before each cell that a spreadsheet would run."""
    risky = pc.match_substring_regex(cells, _FORMULA)
    if not to_mask(risky).any():
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, _NUMBER_OR_SIGN))
    return pc.if_else(risky, join_strings([string_scalar("'"), cells], ""), cells)


@contextmanager
def _delimited(stream: BinaryIO, delimiter: str) -> Iterator[Append]:
    """Arrow's own writer quotes every string, which `cut` and `awk` would then see."""
    quote, newline = string_scalar('"'), string_scalar("\n")
    started = False

    def quoted(cells: pa.Array) -> pa.Array:
        cells = _without_formulas(cells)
        special = pc.match_substring_regex(cells, f'["\r\n{delimiter}]')
        if not to_mask(special).any():
            return cells
        wrapped = join_strings([quote, pc.replace_substring(cells, '"', '""'), quote], "")
        return pc.if_else(special, wrapped, cells)

    def write(columns: list[pa.Array]) -> None:
        columns[-1] = join_strings([columns[-1], newline], "")
        stream.write(_concatenated(join_strings(columns, delimiter)))

    def append(batch: pa.RecordBatch) -> None:
        nonlocal started
        if not started:
            write([quoted(string_array([name])) for name in batch.column_names])
            started = True
        write([as_strings(c) if _is_number(c) else quoted(as_strings(c)) for c in batch.columns])

    yield append


def _json_values(column: pa.Array) -> pa.Array:
    if is_json(column):
        cells = column.storage
    elif pa.types.is_floating(column.type):
        cells = pc.if_else(pc.is_finite(column), as_strings(column), string_scalar("null"))
    elif _is_number(column) or pa.types.is_boolean(column.type) or pa.types.is_nested(column.type):
        cells = as_strings(column)
    else:
        texts = as_strings(column).to_pylist()
        cells = string_array([None if text is None else encode_basestring(text) for text in texts])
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
        rows = _concatenated(join_strings([*parts, string_scalar("}\n" if lines else "}")], ""))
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

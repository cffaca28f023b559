"""One sheet of a workbook as a table of strings."""

import io
import logging
import zipfile
from collections.abc import Iterator

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io import header
from sentirule.io.arrays import from_numpy, is_blank, string_array, to_mask
from sentirule.io.names import find_column, listing
from sentirule.io.workbook_xml import SheetShape, sheet_shapes

_BATCH_ROWS = 20_000


def read_workbook(
    data: bytes, sheet: str | None, headings: header.Headings
) -> Iterator[pa.RecordBatch]:
    """The sheet named by `sheet`, or else the one that looks most like the table expected."""
    try:
        shapes = sheet_shapes(zipfile.ZipFile(io.BytesIO(data))) if data.startswith(b"PK") else {}
        book = fastexcel.read_excel(data)
        sheet = _choose_sheet(book, sheet, headings)
        cells, numbers = _load(book, sheet), _load(book, sheet, kind="float")
    except (fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError):
        raise InputError(
            "This is not a workbook that can be read: it may be damaged, locked with a password, "
            "or a zip archive. Save the sheet as CSV."
        ) from None
    if not (rows := _first_rows(cells)):
        raise InputError("The sheet is empty. Choose another with --sheet.")
    position = header.find_header(rows, headings)
    names, first_row = header.read_header(rows, position, headings)
    columns = [
        _as_shown(_unrounded(*pair)) for pair in zip(cells.columns, numbers.columns, strict=True)
    ]
    columns = [column[first_row:] for column in _unmerged(columns, shapes.get(sheet), first_row)]
    kept = [at for at, name in enumerate(names) if name or not is_blank(columns[at]).all()]
    body = pa.RecordBatch.from_arrays([columns[at] for at in kept], [names[at] for at in kept])
    body = body.replace_schema_metadata(header.long_names(rows, position, first_row))
    for start in range(0, max(len(body), 1), _BATCH_ROWS):
        yield body.slice(start, _BATCH_ROWS)


def _load(
    book: fastexcel.ExcelReader,
    sheet: str,
    rows: int | None = None,
    kind: fastexcel.DType = "string",
) -> pa.RecordBatch:
    """The cells from the sheet's first row down, and from its first filled column across."""
    return book.load_sheet(
        sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind, eager=True
    )


def _unmerged(columns: list[pa.Array], shape: SheetShape | None, first_row: int) -> list[pa.Array]:
    """A cell that is merged down several rows is stored in the first, but belongs to each."""
    if not shape or not shape.merges:
        return columns
    own = np.arange(len(columns[0]))
    sources: dict[int, np.ndarray] = {}
    for column, top, bottom in shape.merges:
        if top > first_row and (at := column - shape.first_column) in range(len(columns)):
            if at not in sources:
                sources[at] = own.copy()
            sources[at][top:bottom] = top - 1
    # A row with nothing of its own only makes room for a tall cell.
    spare = np.logical_and.reduce(list(map(is_blank, columns)))
    return [
        cells.take(from_numpy(np.where(spare, own, sources[at]))) if at in sources else cells
        for at, cells in enumerate(columns)
    ]


def _first_rows(cells: pa.RecordBatch) -> list[list[str]]:
    columns = [column.to_pylist() for column in cells.slice(0, header.SAMPLE_ROWS).columns]
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]


def _unrounded(cells: pa.Array, numbers: pa.Array) -> pa.Array:
    """Read as strings, numbers keep only nine decimals. A spreadsheet shows 15 digits."""
    rounded = to_mask(pc.match_substring_regex(cells, r"^-?\d+(\.\d{1,9})?$")).copy()
    plain = from_numpy(rounded)
    read = cells.filter(plain).cast(pa.float64())
    rounded[rounded.copy()] = to_mask(pc.not_equal(read, numbers.filter(plain)))
    if not rounded.any():
        return cells
    exact = [f"{number:.15g}" for number in numbers.filter(from_numpy(rounded)).to_pylist()]
    return pc.replace_with_mask(cells, from_numpy(rounded), string_array(exact))


def _as_shown(cells: pa.Array) -> pa.Array:
    """A workbook stores a date as its midnight and a time on day zero, but shows neither."""
    pattern = r"^(?:1899-12-31 ([\d:.]+)|(\d{4}-\d\d-\d\d) 00:00:00)$"
    return pc.replace_substring_regex(cells, pattern, r"\1\2")


def _choose_sheet(book: fastexcel.ExcelReader, sheet: str | None, headings: header.Headings) -> str:
    names = book.sheet_names
    if sheet is not None:
        if found := find_column(names, sheet):
            return found
        if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
            return names[int(sheet) - 1]
        raise InputError(f"There is no sheet {sheet!r}. Give --sheet one of {listing(names)}.")
    if len(names) == 1:
        return names[0]
    starts = {name: _first_rows(_load(book, name, header.SAMPLE_ROWS)) for name in names}
    merits = {name: _merit(rows, headings) for name, rows in starts.items()}
    best = [name for name in names if merits[name] == max(merits.values())]
    if len(best) != 1:
        raise InputError(f"The table could be in {listing(best)}. Choose one with --sheet.")
    logging.getLogger("sentirule").info("Sheet: %s (choose another with --sheet).", listing(best))
    return best[0]


def _merit(rows: header.Grid, headings: header.Headings) -> tuple[bool, bool, bool]:
    """Whether a sheet has data, whether that is a table of prose, and if its header is known."""
    start = header.find_header(rows, headings)
    body = [row for row in rows[start + 1 :] if header.filled(row)]
    if not body:
        return (False, False, False)
    prose = sum(any(cell.count(" ") > 1 for cell in row) for row in body) >= len(body) / 4
    named = any(map(headings.is_known, rows[start]))
    return (True, prose and (named or header.filled(rows[start]) > 1), named)

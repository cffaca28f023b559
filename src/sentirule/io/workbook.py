"""One sheet of a workbook as a table of strings."""

import io
import logging
import re
import zipfile
from collections.abc import Collection, Iterator

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io import header, limits
from sentirule.io.arrays import from_numpy, is_blank, string_array, to_mask
from sentirule.io.names import find_column, listing

_BATCH_ROWS = 20_000
_REMEDY = "Save the sheet as CSV."
# A tag that closes itself is an empty cell with a format, which takes no memory.
_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,7})(\d{1,10})["'](?!(?: \w+="\w*"){0,3} ?/>)""")


def read_workbook(
    data: bytes, sheet: str | None, asked: Collection[str]
) -> Iterator[pa.RecordBatch]:
    """The sheet named by `sheet`, or else the only one that holds reviews."""
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)))
        book = fastexcel.read_excel(data)
        sheet = _choose_sheet(book, sheet)
        cells = _load(book, sheet)
        numbers = book.load_sheet(sheet, header_row=None, dtypes="float", eager=True)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError):
        raise InputError(
            "This is not a workbook that can be read: it may be damaged, locked with a password, "
            f"or a zip archive. {_REMEDY}"
        ) from None
    if not (rows := _first_rows(cells)):
        raise InputError("The sheet is empty. Choose another with --sheet.")
    names, first_row = header.read_header(rows, header.find_header(rows), asked)
    body = cells.slice(first_row)
    kept = [at for at, name in enumerate(names) if name or not is_blank(body[at]).all()]
    columns = [_as_shown(_unrounded(body[at], numbers[at][first_row:])) for at in kept]
    body = pa.RecordBatch.from_arrays(columns, names=[names[at] for at in kept])
    for start in range(0, max(len(body), 1), _BATCH_ROWS):
        yield body.slice(start, _BATCH_ROWS)


def _load(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pa.RecordBatch:
    return book.load_sheet(sheet, header_row=None, n_rows=rows, dtypes="string", eager=True)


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


def _choose_sheet(book: fastexcel.ExcelReader, sheet: str | None) -> str:
    names = book.sheet_names
    if sheet is not None:
        if found := find_column(names, sheet):
            return found
        if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
            return names[int(sheet) - 1]
        raise InputError(f"There is no sheet {sheet!r}. Give --sheet one of {listing(names)}.")
    if len(names) == 1:
        return names[0]
    merits = {name: _merit(_first_rows(_load(book, name, header.SAMPLE_ROWS))) for name in names}
    best = [name for name in names if merits[name] == max(merits.values())]
    if len(best) != 1:
        raise InputError(f"The reviews could be in {listing(best)}. Choose one with --sheet.")
    logging.getLogger("sentirule").info("Sheet: %s (choose another with --sheet).", listing(best))
    return best[0]


def _merit(rows: list[list[str]]) -> tuple[bool, bool, bool]:
    """Whether a sheet has data, whether that is a table of prose, and if its header is known."""
    start = header.find_header(rows)
    body = [row for row in rows[start + 1 :] if header.filled(row)]
    if not body:
        return (False, False, False)
    prose = sum(any(cell.count(" ") > 1 for cell in row) for row in body) >= len(body) / 4
    named = header.has_known_name(rows[start])
    return (True, prose and (named or header.filled(rows[start]) > 1), named)


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse a small file that would fill memory, before the reader allocates for it."""
    too_large = InputError(
        f"The workbook unpacks to more than the limit of {limits.MAX_WORKBOOK_BYTES:,} bytes. "
        + _REMEDY
    )
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
        raise too_large
    shared_sizes: np.ndarray = np.zeros(1, np.int64)
    for member in archive.infolist():
        if member.filename.lower().endswith("sharedstrings.xml"):
            starts = re.finditer(rb"<(?:\w+:)?si\b|\Z", archive.read(member))
            shared_sizes = np.diff(np.fromiter((m.start() for m in starts), np.int64), append=0)
    for member in archive.infolist():
        if not member.filename.lower().endswith(".xml"):
            continue
        width = height = text_size = 0
        with archive.open(member) as stream:
            while block := stream.read(1 << 22) + stream.readline(200):
                if places := _FILLED_CELL.findall(block):
                    letters, numbers = zip(*places, strict=True)
                    width = max(width, *map(_column_number, set(letters)))
                    height = max(height, *map(int, set(numbers)))
                # A shared string is copied into each cell that uses it.
                uses = re.findall(rb"""t=["']s["'][^<>]{0,99}>\s*<(?:\w+:)?v>(\d{1,10})""", block)
                text_size += shared_sizes.take(list(map(int, uses)), mode="clip").clip(0).sum()
        if text_size > limits.MAX_WORKBOOK_BYTES:
            raise too_large
        if width * height > limits.MAX_WORKBOOK_CELLS:
            raise InputError(
                f"A sheet spans {height:,} rows and {width:,} columns, past the limit of "
                f"{limits.MAX_WORKBOOK_CELLS:,} cells. Delete stray cells far from the table."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))

"""One sheet of a workbook as a table of strings."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io import header, limits
from sentirule.io.arrays import is_blank
from sentirule.io.names import find_column, listing

_BATCH_ROWS = 20_000
_REMEDY = "Save the sheet as CSV."


def read_workbook(data: bytes, sheet: str | None) -> Iterator[pa.RecordBatch]:
    """The sheet named by `sheet`, or else the only one that holds reviews."""
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)))
        book = fastexcel.read_excel(data)
        cells = _load(book, _choose_sheet(book, sheet))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError):
        raise InputError(
            "This is not a workbook that can be read: it may be damaged, locked with a password, "
            f"or a zip archive. {_REMEDY}"
        ) from None
    if not (rows := _first_rows(cells)):
        raise InputError("The sheet is empty. Choose another with --sheet.")
    names, first_row = header.read_header(rows, header.find_header(rows))
    body = cells.slice(first_row)
    kept = [at for at, name in enumerate(names) if name or not is_blank(body[at]).all()]
    columns = [_without_midnight(body[at]) for at in kept]
    body = pa.RecordBatch.from_arrays(columns, names=[names[at] for at in kept])
    for start in range(0, max(len(body), 1), _BATCH_ROWS):
        yield body.slice(start, _BATCH_ROWS)


def _load(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pa.RecordBatch:
    return book.load_sheet(sheet, header_row=None, n_rows=rows, dtypes="string", eager=True)


def _first_rows(cells: pa.RecordBatch) -> list[list[str]]:
    columns = [column.to_pylist() for column in cells.slice(0, header.SAMPLE_ROWS).columns]
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]


def _without_midnight(cells: pa.Array) -> pa.Array:
    """A workbook stores a date as its midnight, but shows it without."""
    return pc.replace_substring_regex(cells, r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1")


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
                if places := re.findall(rb""" r=["']([A-Za-z]{1,7})(\d{1,10})["']""", block):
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

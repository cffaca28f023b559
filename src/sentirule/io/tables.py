"""Any supported input as a stream of Arrow batches, with no meaning given to its columns."""

import glob
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io import json_records, limits, streams
from sentirule.io.arrays import from_numpy, is_blank, string_array, string_scalar, to_mask
from sentirule.io.delimited import Layout, find_layout, read_delimited
from sentirule.io.ledger import Ledger
from sentirule.io.names import listing, unique_names
from sentirule.io.pieces import Piece, Rows

Location = str | os.PathLike[str]
_Batches = Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# "Total" beside one number that could be a rating, or beside a date, may well be a review.
_TOTALS = re.compile(
    r"\s*(?:grand )?total(?:s|es)?:?\t(?!\s*(?:10|\d)\s*$)[\s.,-]*\d[\d\s.,%]*", re.IGNORECASE
)
_JSON_LINES = (".jsonl", ".ndjson")


def find_files(location: Location) -> list[Path]:
    """The files that a path or a glob names, in order. Standard input, `-`, has none."""
    name = os.fspath(location)
    if name == "-":
        return []
    if (path := Path(name).expanduser()).exists():
        return [path]
    if matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207
        return [Path(match) for match in matches if Path(match).is_file()] or [Path(matches[0])]
    raise InputError(f"{name}: there is no such file. Check the path.")


@dataclass
class Options:
    encoding: str | None = None
    sheet: str | None = None
    headed: bool = True  # the caller expects named columns, rather than a review on each line
    whole: bool = False  # the caller keeps every row, so reading may run ahead of it
    asked: tuple[str, ...] = ()  # the columns that the user named
    copying: bool = False  # the caller writes each row out again, and reads only its text


def read_pieces(files: list[Path], ledger: Ledger, options: Options) -> Iterator[Piece]:
    """The rows of each file in turn, or of standard input if there is no file."""
    paths: list[Path | None] = [*files] or [None]
    for path in paths:
        origin, rows = str(path or "standard input"), 0
        with _blaming(origin):
            for table, flat in _read_file(path, ledger, options):
                ledger.read += len(table)
                yield Piece(
                    table, flat.rename_columns(unique_names(flat.column_names)), origin, rows
                )
                rows += len(table)


def read_table(
    path: Location, *, encoding: str | None = None, sheet: str | None = None
) -> pa.Table:
    """A small table of any supported format, whole. Every cell is a string, and none is null."""
    rows = Rows(list(read_pieces(find_files(path), Ledger(), Options(encoding, sheet))))
    columns = [pc.coalesce(rows.strings(name), string_scalar("")) for name in rows.names]
    return pa.Table.from_arrays(columns, names=rows.names)


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    """Begin each error with the file's name, and make one of any failure to read."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(
            f"{origin}: it cannot be read ({cause}). Check that it is whole and may be opened."
        ) from None


def _read_file(path: Path | None, ledger: Ledger, options: Options) -> _Batches:
    if path and path.is_dir():
        yield from ((batch, batch) for batch in _read_folder(path, options.encoding))
        return
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix if path else ""
    start, blocks = streams.peek(streams.read_blocks(path))
    if start.startswith(b"PAR1") or suffix == ".parquet":
        seekable = path and path.is_file() and path.suffix.lower() != ".gz"
        yield from _read_parquet(path if seekable else pa.BufferReader(b"".join(blocks)))
        return
    if start.startswith(_WORKBOOK_MARKS):
        from sentirule.io.workbook import read_workbook

        data = streams.read_whole(blocks, limits.MAX_WORKBOOK_BYTES, "Save the sheet as CSV.")
        batches = read_workbook(data, options.sheet, options.asked)
        yield from _without_filler(batches, ledger, blanks=True, totals=not options.copying)
        return
    more = len(start) == streams.BLOCK_BYTES
    start, blocks = streams.peek(streams.decode(blocks, options.encoding))
    if not start or start.isspace():
        raise InputError("It is empty. Check that the export finished.")
    if suffix in (".json", *_JSON_LINES) or json_records.looks_like_json(start):
        if json_records.is_json_lines(start) or (suffix in _JSON_LINES and start[:1] != b"["):
            records = json_records.read_json_lines(blocks)
        else:
            records = json_records.read_json(blocks, options.sheet)
        yield from map(json_records.to_batches, records)
        return
    if start[:1000].lstrip().startswith((b"<?xml", b"<!DOCTYPE", b"<html")) or suffix == ".xml":
        raise InputError("This is XML or HTML, not a table. Save it as CSV, JSON or a workbook.")
    layout = find_layout(start, more)
    if suffix in (".csv", ".tsv") or _is_table(layout, suffix, options.headed):
        batches = read_delimited(blocks, layout, options.asked, options.whole)
        tidy = not options.copying
        yield from _without_filler(batches, ledger, blanks=tidy, totals=tidy)
        return
    for lines in streams.read_lines(blocks):
        batch = pa.RecordBatch.from_arrays([string_array(lines)], names=["text"])
        yield batch, batch


def _is_table(layout: Layout, suffix: str, headed: bool) -> bool:
    """Whether text with no telling extension has columns, rather than a review on each line."""
    if len(layout.names) < 2:
        return layout.named and layout.start == 0 and suffix != ".txt"
    # Prose has a space after its commas, and not the same number of them on each line.
    even = layout.regular and bool(layout.body) and not any(n[:1] == " " for n in layout.names)
    return headed or (layout.start == 0 and (even or layout.named)) or (even and layout.named)


def _without_filler(
    batches: Iterator[pa.RecordBatch], ledger: Ledger, *, blanks: bool, totals: bool
) -> _Batches:
    """Set aside rows with no cell filled, headers repeated where files were joined, and totals."""
    for batch in batches:
        blank, repeated = np.full((2, len(batch)), batch.num_columns > 1)
        blank &= blanks
        for name, cells in zip(batch.column_names, batch.columns, strict=True):
            if blank.any():
                blank &= is_blank(cells)
            if repeated.any():
                plain, marked = string_array([name, "\ufeff" + name])
                repeated &= to_mask(pc.or_(pc.equal(cells, plain), pc.equal(cells, marked)))
        summing = np.zeros(len(batch), bool)
        for row in np.flatnonzero(~blank)[-1:] if totals else ():
            cells = (column[row].as_py() or "" for column in batch.columns)
            summing[row] = batch.num_columns > 1 and bool(_TOTALS.fullmatch("\t".join(cells)))
        if (filler := blank | repeated | summing).any():
            ledger.read += int(filler.sum())
            ledger.set_aside("blank", blank.sum())
            ledger.set_aside("repeating the header", (repeated & ~blank).sum())
            ledger.set_aside("of totals", summing.sum())
            batch = batch.filter(from_numpy(~filler))
        yield batch, batch


def _read_parquet(source: Path | pa.NativeFile) -> _Batches:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as file:
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        row_bytes = max((g.total_byte_size // max(g.num_rows, 1) for g in groups), default=1)
        rows = min(max(streams.BLOCK_BYTES // max(row_bytes, 1), 1), 8192)
        for batch in file.iter_batches(rows, use_threads=False):
            batch.validate(full=True)  # nothing else checks that its strings are UTF-8
            flat = pa.Table.from_batches([batch])
            while any(pa.types.is_struct(field.type) for field in flat.schema):
                flat = flat.flatten()
            yield batch.replace_schema_metadata(), flat.to_batches()[0]


def _read_folder(folder: Path, encoding: str | None) -> Iterator[pa.RecordBatch]:
    """Text files, each one review, labelled by the subfolder that holds it."""
    files = sorted(
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.suffix.lower() in (".txt", "") and path.is_file()
    )
    files = [path for path in files if not any(part.startswith(".") for part in path.parts)]
    if classed := [path for path in files if len(path.parts) > 1]:
        files = classed  # what lies beside the class folders is a README or a list of URLs
    if not files:
        raise InputError("The folder has no .txt files. To read tables, give a glob: 'DIR/*.csv'.")
    if deep := sorted({path.parts[0] for path in files if len(path.parts) > 2}):
        raise InputError(
            f"The folders {listing(deep)} have folders of their own. "
            "Give the folder whose subfolders are the classes."
        )
    texts: list[str] = []
    first = size = 0
    for end, path in enumerate(files, 1):
        with _blaming(str(path)):
            blocks = streams.decode(streams.read_blocks(folder / path), encoding)
            texts.append(streams.read_whole(blocks, limits.MAX_TEXT_BYTES, "Split it.").decode())
        size += len(texts[-1])
        if size > streams.BLOCK_BYTES or end == len(files):
            columns = {"file": [path.as_posix() for path in files[first:end]], "text": texts}
            if classed:
                columns["label"] = [path.parts[0] for path in files[first:end]]
            yield pa.RecordBatch.from_arrays(
                list(map(string_array, columns.values())), list(columns)
            )
            texts, first, size = [], end, 0

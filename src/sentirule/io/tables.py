"""Any supported input as a stream of Arrow batches, with no meaning given to its columns."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io import folders, json_records, limits, streams
from sentirule.io.arrays import (
    as_strings,
    from_numpy,
    is_blank,
    string_array,
    string_scalar,
    to_mask,
)
from sentirule.io.delimited import read_delimited
from sentirule.io.folders import Location
from sentirule.io.frames import frame_batches
from sentirule.io.header import Headings
from sentirule.io.layout import Layout, find_layout
from sentirule.io.ledger import Ledger
from sentirule.io.names import unique_names
from sentirule.io.pieces import Piece, Pieces
from sentirule.terminal import excerpt

# The rows as written, the same with nested objects spread out, and which of them are filler.
_Batches = Iterator[tuple[pa.RecordBatch, pa.RecordBatch, pa.Array | None]]
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# "Total" beside one number up to 10, or beside a date, may well be an ordinary row.
_TOTALS = re.compile(
    r"\s*(?:grand )?total(?:s|es)?:?\t(?!\s*(?:10|\d)\s*$)[\s.,-]*\d[\d\s.,%]*", re.IGNORECASE
)
_FILLER = ("blank", "repeating the header", "of totals")
_JSON_LINES = (".jsonl", ".ndjson")


@dataclass
class Options:
    encoding: str | None = None
    sheet: str | None = None
    headings: Headings = field(default_factory=Headings)
    headed: bool = True  # the caller expects named columns, rather than a text on each line
    copying: bool = False  # the caller writes each row out again, so even a blank one is a record


def open_pieces(
    source: Location | object, ledger: Ledger, options: Options
) -> tuple[list[Path], Iterator[Piece]]:
    """The files that `source` names, and their rows in turn. It may be a table in memory too."""
    if not isinstance(source, str | os.PathLike):
        batches = (_with_filler(batch, options) for batch in frame_batches(source))
        return [], _pieces("the table", batches, ledger, {})
    files, folder = folders.find_files(source), Path(source).expanduser()
    if not files:
        return [], _pieces("standard input", _read_file(None, options), ledger, {})
    return files, (
        piece
        for path in files
        for piece in _pieces(
            str(path), _read_file(path, options), ledger, folders.partition_values(path, folder)
        )
    )


def _pieces(
    origin: str, batches: _Batches, ledger: Ledger, partition: dict[str, str | None]
) -> Iterator[Piece]:
    rows = 0
    with _blaming(origin):
        for table, flat, filler in batches:
            for name in [name for name in partition if name not in table.column_names]:
                cells = pa.repeat(string_scalar(partition[name]), len(table))
                table, flat = table.append_column(name, cells), flat.append_column(name, cells)
            ledger.read += len(table)
            for counted in [] if filler is None else filler.drop_null().value_counts().to_pylist():
                ledger.set_aside(counted["values"], counted["counts"])
            long_names = {k.decode(): v.decode() for k, v in (flat.schema.metadata or {}).items()}
            names = unique_names([long_names.get(name, name) for name in flat.column_names])
            table, flat = table.replace_schema_metadata(), flat.rename_columns(names)
            yield Piece(table, flat, origin, rows, filler)
            rows += len(table)


def read_table(
    path: Location,
    names: Sequence[str] = (),
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pa.Table:
    """A small table whose header may have these `names`. Every cell is a string, and none null."""
    rows = Pieces(list(open_pieces(path, Ledger(), Options(encoding, sheet, Headings(names)))[1]))
    columns = [pc.coalesce(rows.strings(name), string_scalar("")) for name in rows.names]
    table = pa.Table.from_arrays(columns, names=rows.names)
    kept = [pa.nulls(len(p.table)) if p.filler is None else p.filler for p in rows.parts]
    return table.filter(pa.chunked_array([filler.is_null() for filler in kept], pa.bool_()))


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    """Begin each error with the file's name, and make one of any failure to read."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start][-30:].decode(errors="ignore")
        raise InputError(
            f"{origin}: The text is not valid {error.encoding} after {excerpt(before)}. Name its "
            "encoding, as in --encoding cp1252. If it is UTF-8 with a few damaged characters, "
            f"--encoding {streams.LOSSY} reads each of those as \ufffd."
        ) from None
    except (OSError, UnicodeError, EOFError, zlib.error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(
            f"{origin}: it cannot be read ({cause}). Check that it is whole and may be opened."
        ) from None


def _read_file(path: Path | None, options: Options) -> _Batches:
    if path and path.is_dir():
        yield from ((batch, batch, None) for batch in _read_folder(path, options.encoding))
        return
    suffix = folders.suffix_of(path) if path else ""
    start, blocks = streams.peek(streams.read_blocks(path))
    if start.startswith(b"PAR1") or suffix == ".parquet":
        from sentirule.io.parquet import read_parquet

        seekable = path and path.is_file() and path.suffix.lower() != ".gz"
        batches = read_parquet(path if seekable else pa.py_buffer(b"".join(blocks)))
        yield from ((batch, _flattened(batch), None) for batch in batches)
        return
    if start.startswith(_WORKBOOK_MARKS):
        from sentirule.io.workbook import read_workbook

        data = streams.read_whole(blocks, limits.MAX_UNPACKED_BYTES, "Save the sheet as CSV.")
        batches = read_workbook(data, options.sheet, options.headings)
        yield from (_with_filler(batch, options, blanks=True) for batch in batches)
        return
    more = len(start) >= streams.BLOCK_BYTES
    start, blocks = streams.peek(streams.decode(blocks, options.encoding))
    if not start or start.isspace():
        raise InputError("It is empty. Check that the export finished.")
    if suffix in (".json", *_JSON_LINES) or json_records.looks_like_json(start):
        if json_records.is_json_lines(start) or (suffix in _JSON_LINES and start[:1] != b"["):
            records = json_records.read_json_lines(blocks)
        else:
            records = json_records.read_json(blocks, options.sheet, options.headings)
        yield from ((*json_records.to_batches(some), None) for some in records)
        return
    if start[:1000].lstrip().startswith((b"<?xml", b"<!DOCTYPE", b"<html")) or suffix == ".xml":
        raise InputError("This is XML or HTML, not a table. Save it as CSV, JSON or a workbook.")
    layout = find_layout(start, more, options.headings)
    if suffix in (".csv", ".tsv") or _is_table(layout, suffix, options.headed):
        batches = read_delimited(blocks, layout, blank_lines=not options.copying)
        yield from (_with_filler(batch, options) for batch in batches)
        return
    for lines in streams.read_lines(blocks):
        batch = pa.RecordBatch.from_arrays([string_array(lines)], names=["text"])
        yield batch, batch, None


def _is_table(layout: Layout, suffix: str, headed: bool) -> bool:
    """Whether text with no telling extension has columns, rather than a text on each line."""
    if len(layout.names) < 2:
        return layout.named > 0 and layout.start == 0 and suffix != ".txt"
    # Prose has a space after its commas, and not the same number of them on each line.
    even = layout.regular and bool(layout.body) and not any(n[:1] == " " for n in layout.names)
    return headed or sum((layout.start == 0, even, layout.named > 0)) >= 2


def _with_filler(
    batch: pa.RecordBatch, options: Options, *, blanks: bool = False
) -> tuple[pa.RecordBatch, pa.RecordBatch, pa.Array | None]:
    """Mark rows with no cell filled, headers repeated where files were joined, and totals."""
    if batch.num_columns < 2:
        return batch, _flattened(batch), None
    blank, repeated, summing = marks = np.zeros((len(_FILLER), len(batch)), bool)
    blank[:], repeated[:] = blanks or not options.copying, True
    named = zip(batch.column_names, batch.columns, strict=True)
    # One column nearly always settles it, and the smallest does so quickest.
    for name, column in sorted(named, key=lambda pair: pair[1].get_total_buffer_size()):
        if blank.any():
            blank &= is_blank(as_strings(column))
        if repeated.any():
            names = string_array([name, "\ufeff" + name])
            repeated &= to_mask(pc.or_(*(pc.equal(as_strings(column), n) for n in names)))
    for row in () if options.copying else np.flatnonzero(~blank)[-1:]:
        last = (as_strings(column)[0].as_py() or "" for column in batch.slice(row, 1).columns)
        summing[row] = bool(_TOTALS.fullmatch("\t".join(last)))
    if not marks.any():
        return batch, _flattened(batch), None
    reasons = from_numpy(marks.argmax(axis=0), blank | repeated | summing)
    return batch, _flattened(batch), string_array(_FILLER).take(reasons)


def _flattened(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The fields of a struct become columns such as `outer.inner`."""
    while len(batch) and any(pa.types.is_struct(field.type) for field in batch.schema):
        (batch,) = pa.Table.from_batches([batch]).flatten().to_batches()
    return batch


def _read_folder(folder: Path, encoding: str | None) -> Iterator[pa.RecordBatch]:
    """Text files, one in each row, labelled by the subfolder that holds it."""
    if not (files := folders.text_files(folder)):
        raise InputError("The folder has no .txt files and no tables. Check the path.")
    labels = folders.subfolder_names(files)
    texts: list[str] = []
    first = size = 0
    for end, path in enumerate(files, 1):
        with _blaming(str(path)):
            blocks = streams.decode(streams.read_blocks(folder / path), encoding)
            texts.append(streams.read_whole(blocks, limits.MAX_TEXT_BYTES, "Split it.").decode())
        size += len(texts[-1])
        if size > streams.BLOCK_BYTES or end == len(files):
            paths = [path.as_posix() for path in files[first:end]]
            columns: dict[str, Sequence[str | None]] = {"file": paths, "text": texts}
            columns |= {"label": labels[first:end]} if labels else {}
            yield pa.RecordBatch.from_pydict({k: string_array(v) for k, v in columns.items()})
            texts, first, size = [], end, 0

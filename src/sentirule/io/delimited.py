"""CSV and its relatives, a block of whole rows at a time."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.csv

from sentirule.errors import InputError
from sentirule.io import header, limits
from sentirule.io.arrays import is_blank
from sentirule.io.names import is_known_name
from sentirule.io.quoting import end_of_rows
from sentirule.io.streams import check_row_length
from sentirule.terminal import excerpt
from sentirule.threads import thread_count

_SAMPLE_BYTES = 1 << 17
_STEP_BYTES = 1 << 17
_QUOTING_REMEDY = 'Put the whole text in "double quotes", or export the file again.'


@dataclass
class Layout:
    """One way to read the start of a file, and the rows that it gives."""

    delimiter: str
    quoting: str  # how a quote is written in a quoted cell: "doubled", "backslash" or "none"
    rows: list[list[str]]
    line_ends: list[int]  # lines read by the end of each row
    clean: bool  # whether the quotes made sense

    def __post_init__(self) -> None:
        self.start = header.find_header(self.rows)
        self.names = self.rows[self.start] if self.rows else []
        self.named = header.has_known_name(self.names)
        self.body = [row for row in self.rows[self.start + 1 :] if header.filled(row)]
        self.regular = all(len(row) == len(self.names) for row in self.body)

    def splits_prose(self) -> bool:
        """Whether the delimiter is only punctuation: before a space, and unevenly."""
        rows = [row for row in self.rows if header.filled(row)]
        spaced = [all(cell[:1] == " " for cell in row[1:]) for row in rows]
        return (
            not (self.named and len(self.names) > 1)
            and len(set(map(len, rows))) > 1
            and spaced[0]
            and sum(spaced) >= 0.9 * len(rows)
        )

    def merit(self) -> tuple[bool, ...]:
        wide = len(self.names) > 1
        return (self.named and wide, wide, self.clean and self.regular, self.clean, self.named)


def find_layout(start: bytes, more: bool) -> Layout:
    """The delimiter and quoting that make the best table of `start`, after which is `more`."""
    # Tab-separated files often use no quoting, which only a stray quote far down gives away.
    size = len(start) if b"\t" in start[:1000].partition(b"\n")[0] else _SAMPLE_BYTES
    if more := more or len(start) > size:
        start = start[: start.find(b"\n", size) + 1 or start.rfind(b"\n") + 1 or None]
    sample = start.decode(errors="ignore")
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_TEXT_BYTES))
    declared = re.match(r'"?sep=([,;\t|])"?\s*\n', sample)  # Excel's own hint
    delimiters = declared[1] if declared else [mark for mark in ",\t;|" if mark in sample]
    layouts = []
    for delimiter in delimiters or ",":
        layouts.append(usual := _try_layout(sample, more, delimiter, "doubled"))
        if all(usual.merit()) and sum(map(is_known_name, usual.names)) > 1:
            return usual  # nothing could do better
        if not usual.clean:
            others = (
                _try_layout(sample, more, delimiter, quoting) for quoting in ("backslash", "none")
            )
            layouts += [other for other in others if other.clean and other.regular]
    best = max(layouts, key=lambda layout: (layout.merit(), len(layout.names)))
    if len(best.names) == 1 or best.splits_prose():  # commas are part of the text
        lone = (_try_layout(sample, more, "\x1f", quoting) for quoting in ("doubled", "none"))
        return max(lone, key=lambda layout: layout.clean)
    return best


def _try_layout(sample: str, more: bool, delimiter: str, quoting: str) -> Layout:
    reader = _row_reader(sample, delimiter, quoting)
    rows: list[list[str]] = []
    line_ends, clean = [], True
    try:
        for row in reader:
            if len(rows) < header.SAMPLE_ROWS:
                rows.append(row[: limits.MAX_COLUMNS + 1])
                line_ends.append(reader.line_num)
    except csv.Error as error:
        clean = more and "end of data" in str(error)  # the sample may simply stop inside a cell
    if quoting == "none":  # cells in quotes throughout mean a damaged quoted file instead
        wrapped = [any(cell[:1] == '"' == cell[1:][-1:] for cell in row) for row in rows]
        clean = sum(wrapped) < len(rows) / 3
    return Layout(delimiter, quoting, rows, line_ends, clean)


def _row_reader(text: str, delimiter: str, quoting: str) -> Any:
    return csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
        escapechar="\\" if quoting == "backslash" else None,
        strict=True,
    )


def read_delimited(
    blocks: Iterator[bytes], layout: Layout, asked: Collection[str], whole: bool
) -> Iterator[pa.RecordBatch]:
    """Every cell as the string that was written. A damaged row is refused by its line.

    With `whole`, all blocks are parsed at once on several threads, and memory is not constant.
    """
    if not header.filled(layout.names):
        raise InputError("There is no header row. Put the column names in the first row.")
    names, first_row = header.read_header(layout.rows, layout.start, asked)
    if len(names) > limits.MAX_COLUMNS:
        raise InputError(f"There are more than {limits.MAX_COLUMNS:,} columns. Keep fewer.")
    if layout.body and all(row[len(names) :] == [""] for row in layout.body):
        names.append("")  # each row ends in a delimiter
    named = max(position for position, name in enumerate(names, 1) if name.strip())
    # A spreadsheet pads the header of a file whose texts have spilled, so the counts agree.
    padded = named < len(names) and not all(header.filled(row[named:]) for row in layout.body)

    skipped = layout.line_ends[first_row - 1] if first_row else 0
    first = next(blocks)
    line_breaks = [0, *(m.end() for m in islice(re.finditer(rb"\r\n?|\n|\Z", first), skipped))]
    cuts = _cut(chain([first[line_breaks[-1] :]], blocks), layout, skipped + 1)

    def parse(cut: _Cut) -> pa.RecordBatch:
        if not cut.well_quoted:
            raise _stray_quote(cut)
        # Steps that fit the processor's cache are faster. But a row must fit in one, and Arrow
        # drops the LF of a quoted CRLF that lies across two.
        has_returns = b"\r" in cast(bytes, cut.rows.obj)
        for step in [_STEP_BYTES, len(cut.rows) + 1][has_returns:]:
            with suppress(pa.ArrowInvalid):
                batch = _parse(cut.rows, len(names), layout, step)
                if not padded or all(is_blank(cells).all() for cells in batch.columns[named:]):
                    return batch.rename_columns(names)
        raise _first_bad_row(cut, layout, len(names), named if padded else len(names))

    if whole and thread_count() > 1:
        # Unlike map_threads, this parses each block while the next is being read and cut.
        with ThreadPoolExecutor(thread_count()) as pool:
            batches = iter(list(pool.map(parse, cuts)))
    else:
        batches = map(parse, cuts)
    yield next(batches, _no_rows(names))
    yield from batches


class _Cut(NamedTuple):
    rows: memoryview
    first_line: int
    well_quoted: bool = True


def _cut(blocks: Iterator[bytes], layout: Layout, line: int) -> Iterator[_Cut]:
    """The blocks again, each ending with a row."""
    rest = b""
    for block in chain(blocks, [None]):
        if block is None and not rest:
            return
        rest += b"\n" if block is None else block
        if end := end_of_rows(rest, layout.delimiter, layout.quoting):
            rows, rest = memoryview(rest)[:end], rest[end:]
            yield _Cut(rows, line)
            codes = np.frombuffer(rows, np.uint8)
            line += int(np.count_nonzero(codes == codes[-1]))
        if rest and (block is None or len(rest) > limits.MAX_TEXT_BYTES):
            if b"\n" not in rest:
                check_row_length(len(rest))
            yield _Cut(memoryview(rest), line, well_quoted=False)
            return


def _stray_quote(cut: _Cut) -> InputError:
    return InputError(
        f"The row at line {cut.first_line:,} has a quote that does not close at the end of its "
        f"cell within {limits.MAX_TEXT_BYTES:,} bytes: "
        f"{excerpt(str(cut.rows[:400], 'utf-8', 'ignore'))}. "
        'Quote the whole cell and double each quote inside it (""), or export the file again.'
    )


def _parse(block: memoryview, width: int, layout: Layout, step: int) -> pa.RecordBatch:
    keys = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(block)),
        pyarrow.csv.ReadOptions(column_names=keys, block_size=step, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=True,
            quote_char=layout.quoting != "none" and '"',
            escape_char=layout.quoting == "backslash" and "\\",
            ignore_empty_lines=width > 1,  # in a lone column, an empty line is an empty text
            invalid_row_handler=lambda row: "error" if row.text.strip() else "skip",
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
    )
    return table.combine_chunks().to_batches()[0] if len(table) else _no_rows(keys)


def _no_rows(names: list[str]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, pa.string())] * len(names), names=names)


def _first_bad_row(cut: _Cut, layout: Layout, width: int, named: int) -> InputError:
    reader, above = _row_reader(str(cut.rows, "utf-8"), layout.delimiter, layout.quoting), 0
    for row in reader:
        if (len(row) != width and (len(row) > 1 or header.filled(row))) or header.filled(
            row[named:]
        ):
            cause = (
                "A line break may have split it, or it may be a note below the table."
                if len(row) < named
                else f"An unquoted {layout.delimiter!r} may have spilled its text into the next "
                "columns, or a column may lack a name."
            )
            return InputError(
                f"The row at line {cut.first_line + above:,} has {len(row)} cells where the header "
                f"names {named}: {excerpt(layout.delimiter.join(row))}. {cause} {_QUOTING_REMEDY}"
            )
        above = reader.line_num
    return InputError(f"The rows from line {cut.first_line:,} on cannot be read. {_QUOTING_REMEDY}")

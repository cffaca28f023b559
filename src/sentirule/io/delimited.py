"""CSV and its relatives, a block of whole rows at a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from sentirule.errors import InputError
from sentirule.io import header, limits
from sentirule.io.arrays import check_utf8, count_byte, from_numpy, is_blank, join_bytes
from sentirule.io.layout import Layout, merged_rows, read_rows
from sentirule.io.quoting import end_of_rows
from sentirule.io.streams import check_row_length
from sentirule.terminal import excerpt
from sentirule.threads import map_ahead

_PARSERS = 4  # threads; more would wait for the one that reads and cuts
_TAIL_BYTES = 200
_LAST_EMPTY_LINES = re.compile(rb"(?:\A|\n|\r(?!\n))([\r\n ]+)\Z")
_QUOTING_REMEDY = 'Put the whole text in "double quotes", or export the file again.'


def read_delimited(
    blocks: Iterator[bytes], layout: Layout, *, blank_lines: bool
) -> Iterator[pa.RecordBatch]:
    """Every cell as the string that was written. A damaged row is refused by its line.

    With `blank_lines`, an empty line inside the table is a row, as it is in a spreadsheet.
    """
    if not header.filled(layout.names):
        raise InputError("There is no header row. Put the column names in the first row.")
    names, first_row = header.read_header(layout.rows, layout.start, layout.headings)
    long_names = header.long_names(layout.rows, layout.start, first_row)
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
    first[: line_breaks[-1]].decode()  # Arrow checks only the rows below the header
    cuts = _cut(chain([first[line_breaks[-1] :]], blocks), layout, skipped + 1)
    blank_lines |= len(names) == 1  # in a lone column, an empty line is an empty cell

    def parse(cut: _Cut) -> pa.RecordBatch:
        if not cut.well_quoted:
            raise _stray_quote(cut)
        with suppress(pa.ArrowInvalid):
            check_utf8(cut.rows)
            batch = _parse(cut.rows, len(names), layout, blank_lines)
            _check_tabs(cut, layout, batch)
            if not padded or all(is_blank(cells).all() for cells in batch.columns[named:]):
                return batch.rename_columns(names).replace_schema_metadata(long_names)
        raise _first_bad_row(cut, layout, len(names), named if padded else len(names))

    batches = map_ahead(parse, cuts, _PARSERS)
    yield next(batches, _no_rows(names))
    yield from batches


class _Cut(NamedTuple):
    rows: memoryview
    first_line: int
    well_quoted: bool = True


def _cut(blocks: Iterator[bytes], layout: Layout, line: int) -> Iterator[_Cut]:
    """The blocks again, each ending with a row."""
    rest, wide = b"", len(layout.names) > 1
    for block in chain(blocks, [None]):
        if block is None and not (rest.strip() if wide else rest):
            return
        data = join_bytes(rest, b"\n" if block is None else block)
        end = end_of_rows(data, layout.delimiter, layout.quoting)
        # Empty lines wait for the next block, since those that end the file are no rows.
        if wide and (empty := _LAST_EMPTY_LINES.search(data, max(end - _TAIL_BYTES, 0), end)):
            end = empty.start(1)
        rows, rest = data[:end], bytes(data[end:])
        if rows:
            yield _Cut(rows, line)
            line += count_byte(rows, rows[-1])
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


def _check_tabs(cut: _Cut, layout: Layout, batch: pa.RecordBatch) -> None:
    """Refuse rows that stray quotes have merged, too far down to have settled the layout."""
    if layout.delimiter == "\t" and layout.quoting != "none":
        tabs = count_byte(cut.rows, ord("\t"))
        in_cells = tabs > len(batch) * (batch.num_columns - 1)
        if in_cells and (line := layout.merged_line(str(cut.rows, "utf-8"))) is not None:
            raise merged_rows(cut.first_line + line)


def _parse(block: memoryview, width: int, layout: Layout, blank_lines: bool) -> pa.RecordBatch:
    spaces: list[int] = []  # the rows that are only white space

    def handle_short_row(row: pyarrow.csv.InvalidRow) -> str:
        spaces.append(row.number - 1)
        return "error" if row.text.strip() else "skip"

    if layout.escapes:  # any other backslash is text, so it is itself escaped
        block = memoryview(re.sub(rb"(\\[%b])|(\\)" % layout.escapes, rb"\1\2\2", bytes(block)))
    keys = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(block)),
        pyarrow.csv.ReadOptions(column_names=keys, block_size=len(block) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=True,
            quote_char=layout.quoting != "none" and '"',
            escape_char=layout.quoting == "backslash" and "\\",
            ignore_empty_lines=not blank_lines,
            invalid_row_handler=handle_short_row,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
    )
    if spaces and blank_lines:
        parsed = ~np.isin(np.arange(len(table) + len(spaces)), spaces)
        table = table.take(from_numpy(parsed.cumsum() - 1, parsed))
    return table.combine_chunks().to_batches()[0] if len(table) else _no_rows(keys)


def _no_rows(names: list[str]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, pa.string())] * len(names), names=names)


def _first_bad_row(cut: _Cut, layout: Layout, width: int, named: int) -> InputError:
    for row, above, _ in read_rows(str(cut.rows, "utf-8"), layout.delimiter, layout.quoting):
        miscounted = len(row) != width and (len(row) > 1 or header.filled(row))
        if miscounted or header.filled(row[named:]):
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
    return InputError(f"The rows from line {cut.first_line:,} on cannot be read. {_QUOTING_REMEDY}")

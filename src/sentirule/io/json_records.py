"""JSON and JSON Lines as tables. Numbers stay as they were written, however long."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from json.encoder import encode_basestring
from typing import TypeGuard, cast

import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io import limits
from sentirule.io.arrays import string_array
from sentirule.io.header import SAMPLE_ROWS, Headings
from sentirule.io.names import find_column, listing
from sentirule.io.streams import read_lines, read_whole

Record = dict[str, object]
_BATCH_ROWS = 20_000
_log = logging.getLogger("sentirule")


class _Number(str):
    """A number's own digits."""

    __slots__ = ()


_decode = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=lambda _: None, strict=False
).decode


def is_json_lines(start: bytes) -> bool:
    """Whether a whole object on the first line is followed by more."""
    first, _, rest = start.lstrip().partition(b"\n")
    try:
        return bool(rest.strip()) and isinstance(_decode(first.decode()), dict)
    except (ValueError, RecursionError):
        return False


def looks_like_json(start: bytes) -> bool:
    return bool(re.match(rb'\s*(\[\s*)*(\{\s*["}]|\[\s*["\]])', start[:1000]))


def read_json_lines(blocks: Iterator[bytes]) -> Iterator[list[Record]]:
    done = 0
    for lines in read_lines(blocks):
        values = [_parse(line, at) for at, line in enumerate(lines, done) if line.strip()]
        done += len(lines)
        if values:
            yield list(map(_as_record, values))


def read_json(
    blocks: Iterator[bytes], sheet: str | None, headings: Headings
) -> Iterator[list[Record]]:
    """The records of a document: its list, wherever it is wrapped. `sheet` picks among several."""
    text = read_whole(blocks, limits.MAX_JSON_BYTES, "Save it as JSON Lines.").decode()
    if sum(map(text.count, ",[{")) > limits.MAX_JSON_VALUES:
        raise InputError(
            f"There are more than {limits.MAX_JSON_VALUES:,} values. Save them as JSON Lines."
        )
    values = _find_list(_parse(text, 0), sheet, headings)
    records = _unnest(list(map(_as_record, values)), headings)
    for start in range(0, len(records), _BATCH_ROWS):
        yield records[start : start + _BATCH_ROWS]


def to_batches(records: list[Record]) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    """The records as they are, and again with nested objects spread into `outer.inner` columns."""
    keys = dict.fromkeys(chain.from_iterable(records))
    _check_width(len(keys), len(records))
    whole: dict[str, pa.Array] = {}
    flat: dict[str, pa.Array] = {}
    for key in keys:
        whole[key] = _column(values := [record.get(key) for record in records])
        if isinstance(whole[key].type, pa.JsonType) and dict in set(map(type, values)):
            inner = to_batches([value if type(value) is dict else {} for value in values])[1]
            flat |= {f"{key}.{name}": inner[name] for name in inner.column_names}
            _check_width(len(flat), len(records))
            if not any(isinstance(value, str) for value in values):
                continue
        flat[key] = whole[key]
    empty = {"text": pa.nulls(len(records), pa.string())}
    return _batch(whole or empty), _batch(flat or empty)


def _batch(columns: dict[str, pa.Array]) -> pa.RecordBatch:
    names = string_array(list(columns)).to_pylist()  # a key may hold half a surrogate pair
    return pa.RecordBatch.from_arrays(list(columns.values()), names=names)


def _check_width(columns: int, rows: int) -> None:
    if columns > limits.MAX_COLUMNS or columns * rows > limits.MAX_CELLS:
        raise InputError(f"The records have {columns:,} different keys. Give them the same ones.")


def _column(values: list[object]) -> pa.Array:
    if set(map(type, values)) <= {str, type(None)}:
        return string_array(cast("list[str | None]", values))
    cells = string_array([None if value is None else _encode(value, 1) for value in values])
    return pa.ExtensionArray.from_storage(pa.json_(), cells)


def _encode(value: object, depth: int) -> str:
    if isinstance(value, str):
        return value if type(value) is _Number else encode_basestring(value)
    if depth >= limits.MAX_NESTING:
        raise _too_deep()
    if isinstance(value, dict):
        pairs = (f"{encode_basestring(k)}: {_encode(v, depth + 1)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_encode(member, depth + 1) for member in value) + "]"
    return json.dumps(value)


def _too_deep() -> InputError:
    return InputError(f"The JSON is nested more than {limits.MAX_NESTING} deep. Flatten it.")


def _parse(text: str, lines_above: int) -> object:
    try:
        return _decode(text)
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {lines_above + error.lineno:,} is not valid JSON at column {error.colno:,} "
            f"({error.msg}). Mend it, or export the file again."
        ) from None


def _as_record(value: object) -> Record:
    if isinstance(value, list):
        return {f"column_{position}": member for position, member in enumerate(value, 1)}
    return value if isinstance(value, dict) else {"text": value}


def _has_main(record: Record, headings: Headings) -> bool:
    return any(type(value) is str and headings.is_main(key) for key, value in record.items())


def _holds_records(value: object) -> TypeGuard[list[Record]]:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _lists(wrapper: Record, depth: int = 1) -> Iterator[tuple[str, list[Record]]]:
    if depth > limits.MAX_NESTING:
        raise _too_deep()
    for key, value in wrapper.items():
        if _holds_records(value):
            yield key, value
        elif isinstance(value, dict):
            yield from ((f"{key}.{inner}", found) for inner, found in _lists(value, depth + 1))


def _find_list(document: object, sheet: str | None, headings: Headings) -> Sequence[object]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = dict(_lists(document))
    if sheet and (chosen := find_column(list(lists), sheet)):
        return lists[chosen]
    likely = [key for key, records in lists.items() if _has_main(records[0], headings)]
    if not likely and _has_main(document, headings):
        return [document]
    # A feed wraps each value in an object.
    likely = likely or [key for key in lists if any(map(headings.is_main, lists[key][0]))]
    if not lists:
        return _records_without_a_list(document)
    if len(keys := likely or list(lists)) > 1 or sheet:
        raise InputError(f"The lists here are {listing(keys)}. Choose one with --sheet.")
    if len(lists) > 1:
        _log.info("List: %s (choose another with --sheet).", listing(keys))
    return lists[keys[0]]


def _records_without_a_list(document: dict) -> list[Record]:
    """Rows from the other shapes that pandas writes: by column, by index, or split."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = list(map(str, document["columns"]))
        if all(isinstance(row, list) and len(row) == len(names) for row in document["data"]):
            return [dict(zip(names, row, strict=True)) for row in document["data"]]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if not all(isinstance(value, dict) for value in values):
        return [document]
    rows = dict.fromkeys(chain.from_iterable(values))
    if not all(row.isdecimal() for row in rows):
        return values
    _check_width(len(document), len(rows))
    return [{name: column.get(row) for name, column in document.items()} for row in rows]


def _unnest(records: list[Record], headings: Headings) -> list[Record]:
    """Where each record, such as a product, lists rows of its own, make those the rows."""
    sample = records[:SAMPLE_ROWS]
    keys = {
        key
        for record in sample
        for key, value in record.items()
        if _holds_records(value) and _has_main(value[0], headings)
    }
    if len(keys) != 1 or any(_has_main(record, headings) for record in sample):
        return records
    (key,) = keys
    rows = []
    for record in records:
        members = record.get(key)
        for member in members if isinstance(members, list) and members else [members or None]:
            rows.append(record | {key: member})
    return rows

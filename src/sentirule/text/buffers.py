"""Texts from any container, as runs of UTF-8 that the scanner can read."""

import io
import sys
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from sentirule.compiled import kernel
from sentirule.errors import InputError
from sentirule.io.limits import MAX_TEXT_BYTES
from sentirule.threads import thread_count

PIECE_SIZE = 1 << 21  # characters scored at once: each kernel first brings its tables into cache
_LEAST_SHARE = 1 << 17  # characters that are worth starting a thread for
_LEAST_SAMPLE, _WIDEST_STEP = 512, 13

Texts = Any  # a list, a NumPy array, or a pandas, Polars or Arrow column of strings
Column = Any  # a list or an Arrow string array


class Encoded(NamedTuple):
    """Texts that are already UTF-8: read-only bytes, and each text's offset plus the end."""

    data: np.ndarray
    bounds: np.ndarray


def as_column(texts: Texts) -> Column:
    """A list or an Arrow array of the texts, without copying Arrow or Polars buffers."""
    if type(texts) is list:
        return texts
    if isinstance(texts, str | bytes | dict) or not isinstance(texts, Iterable):
        raise InputError(f"Expected a list or column of texts, not one {type(texts).__name__}.")
    if len(shape := getattr(texts, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InputError(f"Expected one column of texts, not a table of shape {shape}.")
        return np.asarray(texts, dtype=object)[:, 0].tolist()
    if arrow := sys.modules.get("pyarrow"):
        if hasattr(texts, "to_arrow"):
            texts = texts.to_arrow()
        elif hasattr(values := getattr(texts, "array", None), "__arrow_array__"):
            texts = arrow.array(values)
        if isinstance(texts, arrow.Array | arrow.ChunkedArray):
            if not any(is_text(texts.type) for is_text in _arrow_text_types(arrow)):
                return texts.to_pylist()
            texts = texts.cast(arrow.large_string())
            if isinstance(texts, arrow.ChunkedArray):
                texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
            return texts.fill_null("") if texts.null_count else texts
    return texts.tolist() if hasattr(texts, "tolist") else list(texts)


def _arrow_text_types(arrow: Any) -> tuple[Any, ...]:
    return arrow.types.is_string, arrow.types.is_large_string, arrow.types.is_string_view


def is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA or NaT."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_text(value: object) -> str:
    """One cell as a string. A missing value is empty, and a number is a review such as "10"."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    if isinstance(value, int | float | np.number):
        return str(value)
    raise InputError(f"Expected each text to be a string, but one is a {type(value).__name__}.")


def as_strings(texts: Texts) -> list[str]:
    """The texts as Python strings, for work that needs them one by one."""
    column = as_column(texts)
    return [as_text(text) for text in column] if type(column) is list else column.to_pylist()


def split(column: Column, size: int, parts: int = 1) -> list[Column]:
    """Even slices of up to about `size` characters, in a multiple of `parts`; at least one."""
    if len(column) < 2:
        return [column]
    if type(column) is list:
        # Reaching each string costs a tenth as much as scoring it, so a long list is sampled.
        step = min(len(column) // _LEAST_SAMPLE + 1, _WIDEST_STEP)
        try:
            ends = step * np.fromiter(map(len, column[::step]), np.int64).cumsum()
        except TypeError:
            return split(as_strings(column), size, parts)
    else:
        step, ends = 1, _arrow_offsets(column)[1:]
    total = ends[-1] - ends[0]
    parts = max(min(parts, total // _LEAST_SHARE), 1)
    size = total // (parts * (total // (parts * size) + 1)) + 1
    cuts = step * (np.flatnonzero(np.diff((ends - ends[0]) // size)) + 1)
    return [column[a:b] for a, b in pairwise([0, *cuts.tolist(), len(column)])]


def share(texts: Texts, size: int | None = None) -> list[Column]:
    """The texts in slices for `map_threads`, enough to keep every thread busy."""
    column = as_column(texts)
    return split(column, size or PIECE_SIZE, thread_count()) if len(column) > 1 else [column]


def _arrow_offsets(column: Column) -> np.ndarray:
    return np.frombuffer(column.buffers()[1], np.int64, len(column) + 1, 8 * column.offset)


def utf8(column: Column | Encoded) -> Encoded:
    """The column's bytes, which a scan takes in place of the column."""
    if isinstance(column, Encoded):
        return column
    if type(column) is list:
        try:
            data, bounds = _joined(map(str.encode, column), len(column))
        except (TypeError, UnicodeEncodeError):
            encoded = (as_text(text).encode(errors="surrogatepass") for text in column)
            data, bounds = _joined(encoded, len(column))
    elif len(column):
        bounds = _arrow_offsets(column)
        data = np.frombuffer(column.buffers()[2] or b"", np.uint8)[bounds[0] : bounds[-1]]
        data.flags.writeable = False
        bounds = bounds - bounds[0]
    else:
        return utf8([])
    if len(data) > MAX_TEXT_BYTES and (longest := np.diff(bounds).max()) > MAX_TEXT_BYTES:
        raise InputError(
            f"A text has {longest:,} bytes; the limit is {MAX_TEXT_BYTES:,}. Split it."
        )
    return Encoded(data, bounds)


def _joined(texts: Iterable[bytes], count: int) -> Encoded:
    """Each text is copied while it is in the CPU's cache, and `write` gives its size."""
    joined = io.BytesIO()
    bounds = np.fromiter(chain([0], map(joined.write, texts)), np.int64, count + 1).cumsum()
    return Encoded(np.frombuffer(joined.getvalue(), np.uint8), bounds)


def take_texts(texts: Encoded, rows: np.ndarray) -> Encoded:
    """These texts, in this order."""
    bounds = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(texts.bounds[rows + 1] - texts.bounds[rows], out=bounds[1:])
    data = np.empty(bounds[-1], np.uint8)
    _copy_texts(texts.data, texts.bounds[rows], bounds, data)
    data.flags.writeable = False
    return Encoded(data, bounds)


@kernel
def _copy_texts(data: np.ndarray, starts: np.ndarray, bounds: np.ndarray, into: np.ndarray) -> None:
    for text in range(len(starts)):
        source, target = np.uint64(starts[text]), np.uint64(bounds[text])
        for at in range(np.uint64(bounds[text + 1] - bounds[text])):
            into[target + at] = data[source + at]

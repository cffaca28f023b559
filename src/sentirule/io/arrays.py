"""Arrow arrays made from buffers.

`pa.array`, `pa.scalar`, `Array.to_numpy` and any Python value given to a compute function import
pandas where it is installed, which takes longer than a whole short command. These do not.
"""

import json
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

CACHED_BYTES = 1 << 18  # compared at once; a larger mask would cost fresh pages each time


def string_array(values: Sequence[str | None]) -> pa.Array:
    """Strings as an Arrow array. Half of a surrogate pair becomes a question mark."""
    try:
        encoded, validity = list(map(str.encode, values)), None  # type: ignore[arg-type]
    except (TypeError, UnicodeEncodeError):
        encoded = [value.encode(errors="replace") if value else b"" for value in values]
        validity = _bits(np.fromiter((value is not None for value in values), bool, len(encoded)))
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def string_scalar(value: str | None) -> pa.Scalar:
    return string_array([value])[0]


def from_numpy(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """Numbers or booleans as an Arrow array, null wherever `valid` is false."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if valid is None else _bits(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_mask(flags: pa.Array) -> np.ndarray:
    """Booleans as a NumPy array in which null is false."""
    return np.from_dlpack(pc.and_kleene(flags, flags.is_valid()).cast(pa.uint8())).view(bool)


def is_blank(texts: pa.Array) -> np.ndarray:
    """Which strings are null, empty or only white space."""
    filled = pc.and_not(pc.binary_length(texts).cast(pa.bool_()), pc.utf8_is_space(texts))
    return ~to_mask(filled)


def check_utf8(data: memoryview) -> None:
    """Raise ArrowInvalid for other bytes. As one string, they are checked many times faster."""
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int32)), pa.py_buffer(data)]
    pa.Array.from_buffers(pa.string(), 1, buffers).validate(full=True)


def find_byte(data: np.ndarray, byte: int) -> np.ndarray:
    return np.concatenate([mask.nonzero()[0] + at for at, mask in _masks(data, byte)])


def count_byte(data: memoryview, byte: int) -> int:
    return sum(int(np.count_nonzero(mask)) for _, mask in _masks(np.asarray(data), byte))


def _masks(data: np.ndarray, byte: int) -> Iterator[tuple[int, np.ndarray]]:
    for at in range(0, len(data) + 1, CACHED_BYTES):
        yield at, data[at : at + CACHED_BYTES] == byte


def join_bytes(start: bytes, end: bytes) -> memoryview:
    """In Arrow's memory, which is reused. Python would ask the system for fresh pages."""
    joined = memoryview(pa.allocate_buffer(len(start) + len(end))).cast("B")
    joined[: len(start)], joined[len(start) :] = start, end
    return joined


def join_strings(parts: Sequence[pa.Array | pa.Scalar], separator: str) -> pa.Array:
    """Join the parts row by row, with null as the empty string."""
    return pc.binary_join_element_wise(*parts, string_scalar(separator), null_handling="replace")


def is_json(column: pa.Array) -> bool:
    """Whether the column holds JSON values as they were written: numbers, objects or a mix."""
    return isinstance(column.type, pa.JsonType)


def as_strings(column: pa.Array) -> pa.Array:
    """A column of any type as the strings that a person would read in it."""
    if is_json(column):
        column = column.storage
        if not to_mask(pc.starts_with(column, '"')).any():
            return column
        return string_array(
            [json.loads(cell) if cell and cell[0] == '"' else cell for cell in column.to_pylist()]
        )
    try:
        return column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, structs and raw bytes
        return string_array([None if c is None else _as_json(c) for c in column.to_pylist()])


def _as_json(value: object) -> str:
    """JSON has no NaN or infinity, so they become null."""
    finite = json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)
    return json.dumps(finite, ensure_ascii=False)


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))

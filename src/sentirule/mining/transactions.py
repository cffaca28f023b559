"""Between the user's lists of items and the miner's arrays of ids."""

import math
from array import array
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from itertools import islice, pairwise
from operator import iadd
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.mining.search import Baskets
from sentirule.text.tokens import Tokens
from sentirule.threads import map_threads

Transactions = Iterable[Iterable[str | int]]  # or a Polars or Arrow column of lists

_SHAPE = "Give one list of items for each row, such as [['milk', 'tea'], ['tea']]."
_ROWS_PER_BLOCK = 512
_ITEMS_PER_CHUNK = 1 << 19
_STRING_VIEWS = pl.CompatLevel.newest()  # so strings pass between Polars and Arrow uncopied


def encode_transactions(transactions: Transactions) -> tuple[Baskets, pl.Series]:
    """Number the items in sorted order. Returns the rows, and the item of each number."""
    values, lengths = _flatten(transactions)
    if values.dtype in (pl.Null, pl.Categorical, pl.Enum):
        values = values.cast(pl.String)
    if values.dtype.is_nested() or str(values.dtype) in ("Boolean", "Object", "Int128", "UInt128"):
        raise InputError(f"Items must be strings or 64-bit integers, not {values.dtype}. {_SHAPE}")
    offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    values = values.fill_nan(None) if values.dtype.is_float() else values
    if values.has_nulls():  # a missing item, as in a padded table, is no item
        kept = np.cumsum(values.is_not_null().to_numpy())
        values, offsets = values.drop_nulls(), np.concatenate([[0], kept])[offsets]
    encoded = values.to_arrow(compat_level=_STRING_VIEWS).dictionary_encode()
    names = pl.Series(encoded.dictionary)
    if 0 < len(names) <= 2 and set(names) <= {0, 1} and (np.diff(offsets) > 2).all():
        raise InputError(f"These rows look one-hot, and 0 and 1 would be their items. {_SHAPE}")
    return _sort_names(encoded.indices.to_numpy(), offsets, names)


def encode_tokens(tokens: Tokens) -> tuple[Baskets, pl.Series]:
    """The same for scanned texts, whose items are their words."""
    return _sort_names(tokens.words, tokens.offsets, pl.Series(tokens.vocabulary.words))


def _sort_names(
    ids: np.ndarray, offsets: np.ndarray, names: pl.Series
) -> tuple[Baskets, pl.Series]:
    """Renumber `ids` so that ascending ids have ascending names."""
    order = names.arg_sort().to_numpy()
    renumbered = np.empty(len(names), np.int32)
    renumbered[order] = np.arange(len(names))
    return Baskets(renumbered.take(ids), offsets, len(names)), names.gather(order)


def _flatten(transactions: Any) -> tuple[pl.Series, np.ndarray]:
    if isinstance(transactions, pa.Array | pa.ChunkedArray):
        transactions = pl.Series(transactions)
    if isinstance(transactions, pl.Series) and transactions.dtype == pl.List:
        lengths = transactions.list.len().fill_null(0)
        return transactions.filter(lengths > 0).explode(), lengths.to_numpy()
    if hasattr(transactions, "columns") or isinstance(transactions, Mapping):
        raise InputError(f"A whole table is not a list of transactions. {_SHAPE}")
    parts, sizes = [], array("q")
    try:
        remaining = iter(transactions)
        # A block's objects are still in the CPU's cache for each of these passes.
        while rows := list(islice(remaining, _ROWS_PER_BLOCK)):
            if not set(map(type, rows)) <= {list, tuple, set, frozenset}:
                rows = list(map(_as_row, rows))
            sizes.extend(map(len, rows))
            parts.append(_as_series(reduce(iadd, rows, [])))
        kind = next((part.dtype for part in parts if part.dtype != pl.Null), pl.Null)
        return pl.concat([pl.Series(dtype=kind), *parts]), np.frombuffer(sizes, np.int64)
    except (TypeError, OverflowError, UnicodeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"Items must be all strings or all integers. {_SHAPE}") from error


def _as_series(items: list[object]) -> pl.Series:
    if items and type(items[0]) is not float:
        with suppress(TypeError):
            return pl.Series(values=items)
    # pandas pads short rows with NaN, whatever the items are.
    return pl.Series(values=[None if _is_missing(item) else item for item in items])


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _as_row(row: Any) -> list[object]:
    if isinstance(row, str | bytes):
        raise InputError(f"A row is one string, not a list of items. {_SHAPE}")
    if _is_missing(row):
        return []
    return row.tolist() if isinstance(row, np.ndarray) else list(row)


def list_column(ids: np.ndarray, offsets: np.ndarray, names: pl.Series) -> pl.Series:
    """A column whose row i lists the names of ids[offsets[i]:offsets[i + 1]]."""

    def build(rows: tuple[int, int]) -> pl.Series:
        part = offsets[rows[0] : rows[1] + 1]
        values = names.gather(ids[part[0] : part[-1]].astype(np.uint32))
        return pl.Series(
            pa.LargeListArray.from_arrays(
                part - part[0], values.to_arrow(compat_level=_STRING_VIEWS)
            )
        )

    cuts = np.searchsorted(offsets, np.arange(_ITEMS_PER_CHUNK, offsets[-1], _ITEMS_PER_CHUNK))
    return pl.concat(map_threads(build, pairwise([0, *cuts, len(offsets) - 1])))

"""Ragged arrays: row `r` is `values[offsets[r]:offsets[r + 1]]`."""

from collections.abc import Sequence

import numpy as np


def gather_ranges(offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indexes that pick these rows out of a ragged array, and the offsets of the result."""
    starts = offsets[:-1][rows]
    lengths = offsets[1:][rows] - starts
    picked = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return np.repeat(starts - picked[:-1], lengths) + np.arange(picked[-1]), picked


def join_offsets(parts: Sequence[np.ndarray]) -> np.ndarray:
    """The offsets of several ragged arrays laid end to end."""
    return np.concatenate([[0], *map(np.diff, parts)]).cumsum(dtype=np.int64)


def row_numbers(offsets: np.ndarray) -> np.ndarray:
    """The row that each value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))

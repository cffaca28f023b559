"""Each text's strongest rules as one line, such as "leaks (+1.20); lovely (-0.85)"."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from sentirule.io.arrays import from_numpy, string_array


def reason_lines(strongest: np.ndarray, names_of: Callable[[np.ndarray], list[str]]) -> pa.Array:
    """The lines for `Verdicts.strongest`. Each name and rounded margin is spelled only once."""
    top, margins = strongest["rule"], strongest["margin"]
    rules, named = _distinct(top + 1)
    names = [""] * int((rules == 0).any()) + names_of(rules[rules > 0] - 1)
    codes, sized = _distinct(2 * np.rint(100 * np.abs(margins)).astype(int) + (margins < 0))
    sizes = [f" ({'+-'[code % 2]}{code // 2 / 100:.2f})" for code in codes.tolist()]
    pieces = [*names, *sizes, *(f"{size}; " for size in sizes)]
    sized[:, :-1] += len(sizes) * (top[:, 1:] >= 0)
    picks = np.stack([named, (sized + len(names)) * (top >= 0)], axis=2)  # no rule is "" twice
    # The picked pieces lie end to end, so a line needs only the offset of its first.
    _, offsets, data = string_array(pieces).take(from_numpy(picks.ravel())).buffers()
    starts = np.frombuffer(offsets, np.int32, picks.size + 1)[:: 2 * top.shape[1]]
    return pa.StringArray.from_buffers(len(top), pa.py_buffer(starts.copy()), data)


def _distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, for numbers from 0 up. Small ones need no sorting."""
    if numbers.max(initial=0) > 8 * numbers.size:
        return np.unique(numbers, return_inverse=True)
    occurs = np.bincount(numbers.ravel()) > 0
    return np.flatnonzero(occurs), (occurs.cumsum() - 1)[numbers]

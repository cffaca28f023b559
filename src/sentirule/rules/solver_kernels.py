"""Compiled loops that lay out the matches of a corpus for fitting.

A sparse matrix is (strengths, rules, offsets), by rows. SciPy's would take longer to import than a
small fit takes to run.
"""

import numpy as np
from numba import float32, int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, kernel
from sentirule.rules.score_kernels import Scaling, match_scale

_AT_ONCE = 4  # vectors, so that their sum is stored less often


@kernel
def count_matches(
    rules: ndarray, offsets: ndarray, classes: ndarray, weights: ndarray, counts: ndarray
) -> None:
    """Add each row's weight to its class's count of each rule that it matches."""
    for row in range(len(classes)):
        weight, label = weights[row], uint64(classes[row])
        if weight:
            for at in range(uint64(offsets[row]), uint64(offsets[row + 1])):
                counts[uint32(rules[at]), label] += weight


@kernel
def renumber(matches: Arrays, numbers: ndarray, scaling: Scaling, matrix: Arrays) -> None:
    """Fill a sparse matrix with the matches of the rules whose new number is not negative."""
    rules, settings, offsets = matches
    strengths, kept_rules, kept_offsets = matrix
    count = kept_offsets[0] = uint64(0)
    for row in range(len(offsets) - 1):
        first = count
        for at in range(uint64(offsets[row]), uint64(offsets[row + 1])):
            number = numbers[uint32(rules[at])]
            kept_rules[count], strengths[count] = number, scaling[0][settings[at]]
            count += uint64(number >= 0)
        kept_offsets[row + 1], scale = count, float32(match_scale(count - first, scaling))
        for at in range(first, count):
            strengths[at] *= scale


def sum_vectors(
    matrix: Arrays, texts: ndarray, vectors: ndarray, rows: ndarray | None = None, spare: int = 0
) -> ndarray:
    """For each of `texts`, the sum of its rules' vectors (float32) times their strengths.

    `rows` (int32) has each rule's row in `vectors`, or -1; by default it is the rule's number.
    The result has `spare` more columns, of zeros.
    """
    rows = np.arange(len(vectors), dtype=np.int32) if rows is None else rows
    room = np.diff(matrix[2]).max(initial=0) + _AT_ONCE
    scratch = np.empty(room, np.uint32), np.empty(room, np.float32)
    sums = np.zeros((len(texts), vectors.shape[1] + spare), np.float32)
    _add_vectors(matrix, texts, rows, np.ascontiguousarray(vectors), scratch, sums)
    return sums


@kernel(fastmath=True)
def _add_vectors(
    matrix: Arrays, texts: ndarray, rows: ndarray, vectors: ndarray, scratch: Arrays, sums: ndarray
) -> None:
    strengths, rules, offsets = matrix
    picked, factors = scratch
    for place in range(len(texts)):
        count, total = uint64(0), sums[place]
        for at in range(uint64(offsets[texts[place]]), uint64(offsets[texts[place] + 1])):
            row = rows[uint32(rules[at])]
            picked[count], factors[count] = row, strengths[at]
            count += uint64(row >= 0)
        for at in range(count, count + uint64(_AT_ONCE)):
            picked[at], factors[at] = 0, 0
        for start in range(0, int64(count), _AT_ONCE):
            a, b, c, d = picked[start], picked[start + 1], picked[start + 2], picked[start + 3]
            p, q, r, s = factors[start], factors[start + 1], factors[start + 2], factors[start + 3]
            for column in range(uint64(vectors.shape[1])):
                total[column] += (
                    p * vectors[a, column]
                    + q * vectors[b, column]
                    + r * vectors[c, column]
                    + s * vectors[d, column]
                )

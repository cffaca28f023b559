"""Compiled loops that lay out the matches of a corpus for fitting."""

from numba import uint32, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, kernel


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
def renumber(matches: Arrays, numbers: ndarray, kept: Arrays) -> None:
    """Copy the matches of the rules whose new number is not negative."""
    rules, settings, offsets = matches
    kept_rules, kept_settings, kept_offsets = kept
    count = kept_offsets[0] = uint64(0)
    for row in range(len(offsets) - 1):
        for at in range(uint64(offsets[row]), uint64(offsets[row + 1])):
            number = numbers[uint32(rules[at])]
            kept_rules[count], kept_settings[count] = number, settings[at]
            count += uint64(number >= 0)
        kept_offsets[row + 1] = count


@kernel(fastmath=True)
def sum_vectors(matrix: Arrays, rows: ndarray, vectors: ndarray, width: int, sums: ndarray) -> None:
    """Add up, for each text, the first `width` columns of its rules' rows in `vectors`, if any."""
    strengths, rules, offsets = matrix
    for text in range(uint64(len(sums))):
        for at in range(uint64(offsets[text]), uint64(offsets[text + 1])):
            rule = uint32(rules[at])
            if rows[rule] >= 0:
                row, strength = uint32(rows[rule]), strengths[at]
                for column in range(uint64(width)):
                    sums[text, column] += strength * vectors[row, column]

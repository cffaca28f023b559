"""Compiled loops over a sparse matrix of matches: (strengths, rules, offsets) by rows."""

from typing import Any

import numpy as np
from numpy import ndarray

from sentirule.compiled import kernel

WEIGHT, FREEDOM = 0, 1  # a rule's two numbers sit side by side, to share a cache line


@kernel
def count_matches(
    rules: ndarray, offsets: ndarray, classes: ndarray, weights: ndarray, counts: ndarray
) -> None:
    """Add each row's weight to its class's count of each rule that it matches."""
    for row in range(len(classes)):
        if weights[row]:
            for at in range(offsets[row], offsets[row + 1]):
                counts[rules[at], classes[row]] += weights[row]


@kernel
def renumber(matches: Any, numbers: ndarray, kept: Any) -> None:
    """Copy the matches of the rules whose new number is not negative."""
    rules, conceded, offsets = matches
    kept_rules, kept_conceded, kept_offsets = kept
    count = kept_offsets[0] = 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            kept_rules[count], kept_conceded[count] = numbers[rules[at]], conceded[at]
            count += kept_rules[count] >= 0
        kept_offsets[row + 1] = count


@kernel(fastmath=True)
def sum_vectors(
    matrix: Any, rows: ndarray, factors: ndarray, vectors: ndarray, sums: ndarray
) -> None:
    """Add up, for each text, the vectors of the rules that have a row in `vectors`."""
    strengths, rules, offsets = matrix
    for text in range(len(sums)):
        for at in range(offsets[text], offsets[text + 1]):
            row = rows[rules[at]]
            if row >= 0:
                factor = strengths[at] * factors[rules[at]]
                for column in range(vectors.shape[1]):
                    sums[text, column] += factor * vectors[row, column]


@kernel(fastmath=True)
def descend(matrix: Any, dense: ndarray, rows: Any, order: ndarray, state: Any) -> float:
    """One pass of dual coordinate descent on the squared distance of each score from its target.

    A row whose side is 1 may exceed its target at no cost, and one whose side is -1 may fall short.
    A rule's freedom is the prior variance of its weight. Returns the total change in the scores.
    """
    strengths, rules, offsets = matrix
    targets, sides, slacks, duals = rows
    sparse_weights, dense_weights, dense_freedoms = state
    moved = 0.0
    for row in order:
        score = curvature = np.float32(0)
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            rule, strength = np.uint32(rules[at]), strengths[at]
            score += strength * sparse_weights[rule, WEIGHT]
            curvature += strength * strength * sparse_weights[rule, FREEDOM]
        for column in range(dense.shape[1]):
            score += dense[row, column] * dense_weights[column]
            curvature += dense[row, column] * dense[row, column] * dense_freedoms[column]
        dual = duals[row] + (targets[row] - score - slacks[row] * duals[row]) / (
            curvature + slacks[row]
        )
        if dual * sides[row] < 0:
            dual = 0.0
        step = np.float32(dual - duals[row])
        if step:
            duals[row] = dual
            moved += abs(step) * (curvature + slacks[row])
            for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                rule = np.uint32(rules[at])
                sparse_weights[rule, WEIGHT] += step * strengths[at] * sparse_weights[rule, FREEDOM]
            for column in range(dense.shape[1]):
                dense_weights[column] += step * dense[row, column] * dense_freedoms[column]
    return moved

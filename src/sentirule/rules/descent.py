"""Fitting linear weights by dual coordinate descent, on sparse matches and a few dense columns.

A sparse matrix is (strengths, rules, offsets), by rows. With one output, the loss is the squared
distance of each score from its target, except that a score may pass a target of 1 or -1 at no
cost. With an output for each class, it is the softmax's log loss.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import float32, int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, kernel, prefetch, subroutine

WEIGHT, VARIANCE = 0, 1  # a rule's two rows of numbers sit side by side, to share a cache line
_AHEAD = 4  # rows, for prefetching
_LINE = 16  # numbers in a cache line
_CAUTION = 0.5  # no step moves a class's score by more than one over this
_LEAST_MISS = 0.0005  # of a probability; most classes are this far out of the running


class Block(NamedTuple):
    """Some rows: their matches, float32 dense columns, and numbers among all the rows."""

    strengths: ndarray
    rules: ndarray
    offsets: ndarray
    dense: ndarray
    rows: ndarray


def fit_linear(
    blocks: Iterable[Arrays],
    targets: ndarray,
    labels: ndarray,
    weights: ndarray,
    starts: ndarray,
    variances: ndarray,
    dense_variances: ndarray,
    seed: int = 0,
    most_passes: int = 30,
    tolerance: float = 0.05,
) -> tuple[ndarray, ndarray]:
    """The weights of the rules (rules, outputs) and of the dense columns (columns, outputs).

    `blocks` is read in each pass, until one moves the scores `tolerance` as far as the first.
    Row `r` aims at `targets[labels[r]]`, and counts as much as `weights[r]`. A rule's weights have
    a normal prior with these `starts` and `variances`, and a dense column's is centred on zero.
    """
    outputs, random = targets.shape[1], np.random.default_rng(seed)
    sparse = np.stack([starts, variances], axis=1, dtype=np.float32)
    dense = np.zeros((outputs, len(dense_variances)), np.float32)
    state = sparse, dense, dense_variances.astype(np.float32), np.empty((3, outputs), np.float32)
    targets, by_block = targets.astype(np.float32), []
    for *_, rows in blocks:
        slacks = 1 / np.maximum(weights[rows], 1e-30).astype(np.float32)
        duals = np.zeros((len(rows), outputs), np.float32)
        by_block.append(
            (np.flatnonzero(weights[rows]), labels[rows].astype(np.int64), slacks, duals)
        )

    def one_pass() -> float:
        return sum(
            _descend(tuple(block[:4]), targets, tuple(by_row), random.permutation(used), state)
            for block, (used, *by_row) in zip(blocks, by_block, strict=True)
        )

    first = one_pass()
    for _ in range(most_passes - 1):
        if one_pass() <= tolerance * first:
            break
    return np.ascontiguousarray(sparse[:, WEIGHT]), dense.T


@subroutine
def _softmax(scores: ndarray) -> None:
    highest, total = scores[0], float32(0)
    for score in scores:
        highest = max(highest, score)
    for output in range(len(scores)):
        scores[output] = math.exp(scores[output] - highest)
        total += scores[output]
    for output in range(len(scores)):
        scores[output] /= total


@kernel(fastmath=True)
def _descend(
    matrix: Arrays, targets: ndarray, by_row: Arrays, order: ndarray, state: Arrays
) -> float:
    """One pass over the rows in this order. Returns the total change in their scores."""
    strengths, rules, offsets, dense = matrix
    labels, slacks, duals = by_row
    sparse_weights, dense_weights, dense_variances, scratch = state
    scores, curvatures, steps = scratch[0], scratch[1], scratch[2]
    outputs, columns, moved = uint64(len(scores)), uint64(dense.shape[1]), 0.0
    for place in range(len(order)):
        row, soon = order[place], order[min(place + _AHEAD, len(order) - 1)]
        prefetch(offsets, order[min(place + 2 * _AHEAD, len(order) - 1)])
        for ahead in range(int64(offsets[soon]), int64(offsets[soon + 1]), _LINE):
            prefetch(rules, ahead)
            prefetch(strengths, ahead)
        for ahead in range(0, dense.shape[1], _LINE):
            prefetch(dense[soon], ahead)
        first, stop = uint64(offsets[row]), uint64(offsets[row + 1])
        # Many outputs are summed side by side, on vectors. One alone stays in registers.
        if outputs == 1:
            score = curvature = float32(0)
            for at in range(first, stop):
                rule, strength = uint32(rules[at]), strengths[at]
                score += strength * sparse_weights[rule, WEIGHT, 0]
                curvature += strength * strength * sparse_weights[rule, VARIANCE, 0]
            scores[0], curvatures[0] = score, curvature
        else:
            for output in range(outputs):
                scores[output] = curvatures[output] = 0
            for at in range(first, stop):
                rule, strength = uint32(rules[at]), strengths[at]
                for output in range(outputs):
                    scores[output] += strength * sparse_weights[rule, WEIGHT, output]
                    curvatures[output] += (
                        strength * strength * sparse_weights[rule, VARIANCE, output]
                    )
        slack, shared, before = slacks[row], float32(0), moved
        for column in range(columns):
            shared += dense[row, column] * dense[row, column] * dense_variances[column]
        for output in range(outputs):
            score = scores[output]
            for column in range(columns):
                score += dense[row, column] * dense_weights[output, column]
            scores[output] = score
        if outputs > 1:
            _softmax(scores)
        for output in range(outputs):
            score, target, old = scores[output], targets[labels[row], output], duals[row, output]
            curvature = curvatures[output] + shared
            if outputs == 1:
                step = (target - score - slack * old) / (curvature + slack)
                if abs(target) >= 1 and (old + step) * target < 0:
                    step = -old
            else:
                # Newton's step, shortened where the loss bends more further on.
                miss = (target > 0) - score - slack * old
                bend = max(score * (1 - score), abs(miss) * _CAUTION)
                step = miss / (curvature * bend + slack) if abs(miss) > _LEAST_MISS else 0
            steps[output] = step
            if step:
                duals[row, output] += step
                moved += abs(step) * (curvature + slack)
                for column in range(columns):
                    change = steps[output] * dense[row, column] * dense_variances[column]
                    dense_weights[output, column] += change
        if moved == before:
            continue
        if outputs == 1:
            step = steps[0]
            for at in range(first, stop):
                rule = uint32(rules[at])
                sparse_weights[rule, WEIGHT, 0] += (
                    step * strengths[at] * sparse_weights[rule, VARIANCE, 0]
                )
        else:
            for at in range(first, stop):
                rule, strength = uint32(rules[at]), strengths[at]
                for output in range(outputs):
                    change = steps[output] * strength * sparse_weights[rule, VARIANCE, output]
                    sparse_weights[rule, WEIGHT, output] += change
    return moved

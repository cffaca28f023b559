"""Compiled loops from a text's matches (rules, settings, offsets) to its scores and reasons.

`scaling` is (emphasis, smoothing, power), as `Weighting` describes them.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy import ndarray

from sentirule.compiled import Arrays, kernel, pointers, prefetch, shifted
from sentirule.rules.match_kernels import CONCEDED_ONLY

Scaling = tuple[ndarray, float, float]
_AHEAD = 24  # matches, for prefetching


@kernel(forceinline=True)
def match_scale(matches: int, scaling: Scaling) -> float:
    size = max(matches + scaling[1], 1.0)
    return 1 / np.sqrt(size) if scaling[2] == 0.5 else size ** -scaling[2]  # a root is far quicker


@kernel
def sum_rules(
    matches: Arrays, scaling: Scaling, weights: ndarray, baselines: ndarray, scores: ndarray
) -> None:
    """`baselines` has a row for texts that match nothing, and one for the others."""
    (rules, settings, offsets), emphasis = pointers(matches), pointers(scaling[0])
    table, width, last_match = pointers(weights), scores.shape[1], offsets[len(scores)] - 1
    for text in range(len(scores)):
        first, stop, own = offsets[text], offsets[text + 1], shifted(pointers(scores), text * width)
        scale = match_scale(stop - first, scaling)
        baseline = shifted(pointers(baselines), width * (stop > first))
        # Three classes at a time stay in registers; a narrower last group repeats its last one.
        for a in range(0, width, 3):
            b = a + (a + 1 < width)
            c = b + (b + 1 < width)
            sum_a = sum_b = sum_c = 0.0
            for at in range(first, stop):
                prefetch(table, width * rules[at + _AHEAD if at + _AHEAD < last_match else at])
                row, strength = shifted(table, width * rules[at]), emphasis[settings[at]]
                sum_a += row[a] * strength
                sum_b += row[b] * strength
                sum_c += row[c] * strength
            own[a] = baseline[a] + sum_a * scale
            own[b] = baseline[b] + sum_b * scale
            own[c] = baseline[c] + sum_c * scale


@kernel
def find_mixed(matches: Arrays, strong_gaps: ndarray, mixed: ndarray) -> None:
    """`strong_gaps` is each rule's weight for the top pole over the bottom one, or 0 if weak."""
    rules, settings, offsets = pointers(matches)
    for text in range(len(mixed)):
        net = gross = conceded_net = conceded_gross = 0.0
        for at in range(offsets[text], offsets[text + 1]):
            gap = np.float64(pointers(strong_gaps)[rules[at]])
            net, gross = net + gap, gross + abs(gap)
            conceded = gap * (settings[at] == CONCEDED_ONLY)
            conceded_net, conceded_gross = conceded_net + conceded, conceded_gross + abs(conceded)
        weaker = gross - abs(net) + conceded_gross - np.sign(net) * conceded_net
        mixed[text] = 2 * weaker >= gross + abs(net) > 0


@kernel
def strongest_rules(
    matches: Arrays,
    scaling: Scaling,
    weights: ndarray,
    contest: Arrays,
    scratch: ndarray,
    output: Arrays,
) -> None:
    """For each text, the rules that most part its label from its rival, and by what margins.

    The output's rules start as -1, and end in falling order of their margins' size.
    `scratch` has a number for each of its columns.
    """
    (rules, settings, offsets), (labels, rivals) = pointers(matches), pointers(contest)
    (top, margins), table, emphasis = output, pointers(weights), pointers(scaling[0])
    best, width = pointers(scratch), weights.shape[1]
    for text in range(len(top)):
        first, size = offsets[text], offsets[text + 1] - offsets[text]
        scale, places = match_scale(size, scaling), (1 << 64 - leading_zeros(size)) - 1
        ours, theirs = shifted(table, labels[text]), shifted(table, rivals[text])
        for rank in range(len(scratch)):
            best[rank] = 0
        # A size orders as its bits do. Its last few make way for the match's place, so one number
        # ranks it, with no branch for the CPU to guess.
        for at in range(size):
            row, strength = width * rules[first + at], scale * emphasis[settings[first + at]]
            bits = np.float64(abs((ours[row] - theirs[row]) * strength)).view(np.int64)
            key = bits & ~places | places - at
            for rank in range(len(scratch)):
                best[rank], key = max(best[rank], key), min(best[rank], key)
        for rank in range(min(size, len(scratch))):
            at = first + places - (best[rank] & places)
            row, strength = width * rules[at], scale * emphasis[settings[at]]
            top[text, rank], margins[text, rank] = rules[at], (ours[row] - theirs[row]) * strength

"""Finding targets: a conditional random field over spans.

Each token has three scores, for beginning a target, lying in one and ending one. A span's score is
their sum, and a choice of spans that neither touch nor leave their clause has a probability
proportional to the exponential of its total.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import int64

from sentirule.aspects.background import LEXICON, RULES, Passage
from sentirule.aspects.linear import FeatureRows, Layout
from sentirule.compiled import kernel, subroutine
from sentirule.text.flags import CAPITALISED, CLAUSE_START, SENTENCE_START, SYMBOL

BEGINS, INSIDE, ENDS = OUTPUTS = range(3)
MAX_TOKENS = 8

_HASH_BITS = 15
LAYOUT = Layout(1 << _HASH_BITS, 3)  # a word is read as this token, the one before or the one after
_PER_TOKEN = 16
_EDGE = 256  # the word_class of whatever lies beyond a clause
_REACH = 4  # of an opinion word
_MAX_SCORE = 25.0
_SHARED = 1 << 21


class Spans(NamedTuple):
    """Token ranges (int64, `stop` excluded), each with its probability (float32)."""

    first: np.ndarray
    stop: np.ndarray
    confidence: np.ndarray


@cache
def _ones() -> np.ndarray:
    """Shared by all pieces of ordinary size, since filling fresh memory is slow."""
    return np.ones(_SHARED, np.float32)


def token_rows(passage: Passage) -> FeatureRows:
    """The features of each token."""
    tokens = passage.tokens
    ids = np.empty((len(tokens.words), _PER_TOKEN), np.int32)
    _describe(
        tokens.words, tokens.flags, tokens.offsets, passage.word_classes, passage.signals, ids
    )
    offsets = np.arange(0, ids.size + 1, _PER_TOKEN)
    amounts = _ones()[: ids.size] if ids.size <= _SHARED else np.ones(ids.size, np.float32)
    return FeatureRows(offsets, ids.reshape(-1), amounts)


def marginals(scores: np.ndarray, flags: np.ndarray) -> tuple[np.ndarray, float]:
    """The probability that each token begins, lies in and ends a target; and the log of the total
    weight of all choices.
    """
    found, growth = _chain(scores, flags)
    return found, float(np.log(growth).sum())


def likely_spans(scores: np.ndarray, flags: np.ndarray, threshold: float) -> Spans:
    """The spans whose probability reaches the threshold; of two that overlap, the likelier."""
    size = len(scores)
    spans = Spans(np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.float32))
    count = _decode(_chain(scores, flags)[0], float(threshold), *spans)
    return Spans(*(column[:count].copy() for column in spans))


def _chain(scores: np.ndarray, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    found = np.exp(scores.clip(-_MAX_SCORE, _MAX_SCORE)).astype(np.float64)
    growth = np.empty(len(scores))
    _forward_backward(found, flags, growth)
    return found, growth


@subroutine
def _slot(template: int, key: tuple[int, int, int]) -> int:
    """Saved models depend on every bit of this hash."""
    a, b, c = key
    mixed = np.uint64(((template * 1_000_003 + a) * 1_000_003 + b) * 1_009 + c)
    return int64(mixed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _HASH_BITS))


@kernel
def _describe(
    words: np.ndarray,
    flags: np.ndarray,
    offsets: np.ndarray,
    word_classes: np.ndarray,
    signals: np.ndarray,
    ids: np.ndarray,
) -> None:
    shared, channels = LAYOUT
    for sentence in range(len(offsets) - 1):
        low, high = offsets[sentence], offsets[sentence + 1]
        strongest = total = 0.0
        for at in range(low, high):
            strongest = max(strongest, abs(signals[at, LEXICON]))
            total += abs(signals[at, RULES])
        tone = min(int(3 * strongest), 3) * 4 + min(int(12 * total / (high - low + 2)), 3)
        for at in range(low, high):
            opens = at == low or flags[at] & CLAUSE_START != 0
            closes = at + 1 == high or flags[at + 1] & CLAUSE_START != 0
            word, word_class = int64(words[at]), int64(word_classes[at])
            class_before = _EDGE if opens else int64(word_classes[at - 1])
            class_after = _EDGE if closes else int64(word_classes[at + 1])
            second_before = int64(word_classes[at - 2]) if at > low + 1 else _EDGE
            second_after = int64(word_classes[at + 2]) if at + 2 < high else _EDGE
            left = right = 0
            for gap in range(_REACH, 0, -1):
                if at - gap >= low and abs(signals[at - gap, LEXICON]) > 0.1:
                    left = gap
                if at + gap < high and abs(signals[at + gap, LEXICON]) > 0.1:
                    right = gap
            shape = int64(flags[at] & (CAPITALISED | SENTENCE_START))
            capitals = 2 * (not opens and flags[at - 1] & CAPITALISED != 0)
            capitals += not closes and flags[at + 1] & CAPITALISED != 0
            # Each hashed feature is up to three numbers. Its place in this list is its template.
            none = int64(0)
            keys = (
                (int64(at == low), none, none),
                (int64(at + 1 == high), none, none),
                (word_class, none, none),
                (class_before, word_class, none),
                (word_class, class_after, none),
                (class_before, class_after, none),
                (second_before, class_before, none),
                (class_after, second_after, none),
                (second_before, int64(opens), none),
                (second_after, int64(closes), none),
                (shape, capitals, int64(word == 0)),
                (left, none, none),
                (right, none, none),
                (tone // 4, int64(signals[at, LEXICON] != 0), none),
                (tone % 4, min((high - low) // 6, 4), none),
            )
            for template in range(len(keys)):
                ids[at, 1 + template] = _slot(template, keys[template])
            ids[at, 0] = shared + word * channels
            if not opens:
                ids[at, 1] = shared + words[at - 1] * channels + 1
            if not closes:
                ids[at, 2] = shared + words[at + 1] * channels + 2


@kernel
def _forward_backward(table: np.ndarray, flags: np.ndarray, growth: np.ndarray) -> None:
    """Turn the exponentials of the scores into probabilities, in place."""
    # Weights are relative to the total of all choices that are complete before this token.
    outside, inside = 1.0, 0.0
    for at in range(len(table)):
        here = table[at, INSIDE] * (flags[at] & SYMBOL == 0)
        joined = flags[at] & CLAUSE_START == 0
        fresh = table[at, BEGINS] * here * (outside if joined else 1.0)
        unfinished = fresh + inside * here * joined
        growth[at] = 1 + unfinished * table[at, ENDS]
        outside = 1 / growth[at]
        inside = unfinished * outside
        table[at, BEGINS] = fresh / (unfinished + 1e-300)  # given that a target is here
        table[at, ENDS] *= inside  # given that the token is free to end one
    free, continued, parted = 1.0, 0.0, 0.0
    for at in range(len(table) - 1, -1, -1):
        ends = free * table[at, ENDS]
        begins = (ends + continued) * table[at, BEGINS]
        table[at, BEGINS], table[at, INSIDE], table[at, ENDS] = begins, ends + continued, ends
        continued += ends - begins
        free += parted - ends
        parted = 0.0 if flags[at] & CLAUSE_START else begins
        free += begins - parted


@kernel
def _decode(
    found: np.ndarray,
    threshold: float,
    firsts: np.ndarray,
    stops: np.ndarray,
    confidence: np.ndarray,
) -> int:
    count = 0
    for last in range(len(found)):
        left, best, first = found[last, ENDS], 0.0, last
        for at in range(last, max(last - MAX_TOKENS, -1), -1):
            if left < threshold:
                break
            chance = left * found[at, BEGINS] / (found[at, INSIDE] + 1e-300)
            if chance > best:
                best, first = chance, at
            left -= chance
        kept = count
        while kept and stops[kept - 1] > first and confidence[kept - 1] < best:
            kept -= 1
        if best >= threshold and not (kept and stops[kept - 1] > first):
            firsts[kept], stops[kept], confidence[kept] = first, last + 1, best
            count = kept + 1
    return count

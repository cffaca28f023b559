"""The features from which a mention's polarity is read.

Every token near the mention counts by its nearness, which falls with each word and faster across a
comma, a "but" or a full stop. Each feature has one source, so a score can be traced exactly.
"""

import numpy as np
from numba import int64

from sentirule.aspects.background import LEXICON, SIGNALS, Passage
from sentirule.aspects.linear import FeatureRows, Layout
from sentirule.aspects.mentions import Mentions
from sentirule.compiled import Arrays, Pointer, kernel, pointers, subroutine
from sentirule.text.flags import (
    ADVERSATIVE,
    CLAUSE_START,
    CONCEDED,
    CONCESSIVE,
    NEGATED,
    SCOPE_END,
    SENTENCE_START,
)

REVIEW, ASPECT = -1, -2  # sources other than a token: other sentences; the aspect and its place

REACH = 40  # tokens on each side
_NEAR, _NEAR_NEGATED, _OWN, _BEFORE, _AFTER = _CHANNELS = range(5)
_CLOSE, _WIDE, _WHOLE = _RANGES = range(3)
_N_SIGNALS, _N_RANGES = len(SIGNALS), len(_RANGES)
_N_CONTEXTS = 3  # the sentence before, the one after, and all the others
# Two more zones: close but after the mention, and on the other side of a "but".
_CLOSE_AFTER, _OPPOSED = _N_RANGES, _N_RANGES + 1
N_OWN_SIGNALS = _N_SIGNALS * 2 * (_N_RANGES + 2)
N_SIGNAL_FEATURES = N_OWN_SIGNALS + _N_SIGNALS * 2 * _N_CONTEXTS
_HASH_BITS = 14
LAYOUT = Layout(N_SIGNAL_FEATURES + (1 << _HASH_BITS), len(_CHANNELS))

_PER_TOKEN = 3 + _N_SIGNALS * _N_RANGES
_PER_MENTION = 9 + 2 * _N_SIGNALS * _N_CONTEXTS
# Distances, in words: a new clause; a "but"; a new sentence; a joint that lies beyond an opinion.
_PAUSE, _TURN, _STOP, _SHIELD = 3, 4, 6, 5
_DISTANCES = np.arange(REACH * (2 + _PAUSE + _TURN + _STOP + _SHIELD) + 1)
_NEARNESS = np.stack([np.exp(-_DISTANCES / 3.5), np.exp(-_DISTANCES / 8), 1 + 0 * _DISTANCES], 1)
_DOUBT = np.array([0.15, 0.4, 0.8])  # the weight of evidence at which a signal counts for half


def review_context(passage: Passage) -> np.ndarray:
    """How each sentence's neighbours and the rest of its review sound: (sentences, 3, SIGNALS)."""
    sentences = passage.tokens.rows()
    size, reviews = len(passage.reviews), passage.reviews - passage.reviews[:1].sum()
    context = np.zeros((size, _N_CONTEXTS, _N_SIGNALS), np.float32)
    same = reviews[1:] == reviews[:-1]
    for signal in SIGNALS:
        tones = np.tanh(np.bincount(sentences, passage.signals[:, signal], size))
        context[1:, 0, signal], context[:-1, 1, signal] = tones[:-1] * same, tones[1:] * same
        others = np.bincount(reviews, tones)[reviews] - tones
        context[:, 2, signal] = others / np.bincount(reviews)[reviews]
    return context


def mention_rows(
    passage: Passage, context: np.ndarray, mentions: Mentions
) -> tuple[FeatureRows, np.ndarray]:
    """The features of each mention, and the token, REVIEW or ASPECT that each comes from."""
    tokens, (sentences, first, stop, category, explicit) = passage.tokens, mentions
    lows, highs = tokens.offsets[sentences], tokens.offsets[sentences + 1]
    placed = first < stop
    lows = np.where(placed, np.maximum(lows, first - REACH), lows)
    highs = np.where(placed, np.minimum(highs, stop + REACH), highs)
    bounds = np.column_stack([lows, first, stop, highs, sentences, category, explicit]).astype(
        np.int64
    )
    room = int((highs - lows).sum()) * _PER_TOKEN + len(first) * _PER_MENTION
    rows = FeatureRows(
        np.zeros(len(first) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    )
    sources = np.empty(room, np.int32)
    scratch = np.empty((highs - lows).max(initial=0), np.int64), np.empty((_N_SIGNALS, _N_RANGES))
    text = tokens.words, tokens.flags, passage.roles, passage.word_classes, passage.signals, context
    _describe(text, bounds, scratch, (*rows, sources))
    used = rows.offsets[-1]
    return FeatureRows(rows.offsets, rows.ids[:used], rows.amounts[:used]), sources[:used]


@subroutine
def _gap(flag: int, role: int, is_past_opinion: bool) -> int:
    """The distance between a token and the one before it."""
    return (
        1
        + _PAUSE * (flag & CLAUSE_START != 0)
        + _TURN * (role & (ADVERSATIVE | CONCESSIVE) != 0)
        + _STOP * (flag & SENTENCE_START != 0)
        + (role == SCOPE_END)
        + _SHIELD * (is_past_opinion and (role == SCOPE_END or flag & CLAUSE_START != 0))
    )


@subroutine
def _pair(template: int, a: int, b: int) -> int:
    """Saved models depend on every bit of this hash."""
    mixed = np.uint64((template * 1_000_003 + a) * 1_000_003 + b) * np.uint64(0x9E3779B97F4A7C15)
    return N_SIGNAL_FEATURES + int64(mixed >> np.uint64(64 - _HASH_BITS))


@subroutine
def _put(output: tuple[Pointer, ...], count: int, feature: int, amount: float, source: int) -> int:
    output[1][count], output[2][count], output[3][count] = feature, amount, source
    return count + 1


@kernel(fastmath=True)
def _describe(text: Arrays, bounds: np.ndarray, scratch: Arrays, rows: Arrays) -> None:
    (words, flags, roles, word_classes), (signals, context) = pointers(text[:4]), text[4:]
    distances, totals, output = pointers(scratch[0]), scratch[1], pointers(rows)
    shared, channels = LAYOUT
    count, zero, aspect = int64(0), int64(0), int64(ASPECT)
    for mention in range(len(bounds)):
        low, first, stop = bounds[mention, 0], bounds[mention, 1], bounds[mention, 2]
        high, sentence = bounds[mention, 3], bounds[mention, 4]
        for at in range(low, high):
            distances[at - low] = 0 if first < stop else 4
        if first < stop:
            distance, met = zero, zero > 0
            for at in range(first - 1, low - 1, -1):
                distance += _gap(flags[at + 1], roles[at + 1], met)
                distances[at - low], met = distance, met or abs(signals[at, LEXICON]) > 0.1
            distance, met = zero, zero > 0
            for at in range(stop, high):
                distance += _gap(flags[at], roles[at], met)
                distances[at - low], met = distance, met or abs(signals[at, LEXICON]) > 0.1

        # A signal is shared out among the tokens, so a long rant counts no more than a short one.
        for signal in range(_N_SIGNALS):
            for reach in range(_N_RANGES):
                total = _DOUBT[reach]
                for at in range(low, high):
                    total += _NEARNESS[distances[at - low], reach] * abs(signals[at, signal])
                totals[signal, reach] = 1 / total
        spread = 1 / np.sqrt(high - low + 4.0)
        for at in range(low, high):
            distance, own = distances[at - low], first <= at < stop
            near = _NEARNESS[distance, _WIDE] * 0.7 + _NEARNESS[distance, _CLOSE] * 0.3 + spread / 2
            word = shared + words[at] * channels
            channel = _NEAR_NEGATED if flags[at] & NEGATED else _NEAR
            count = _put(output, count, word + channel, near, at)
            if own:
                count = _put(output, count, word + _OWN, 1 / np.sqrt(stop - first), aspect)
            if at > low and distance < 8:
                pair = _pair(int64(0), int64(words[at - 1]), int64(words[at]))
                count = _put(output, count, pair, near, at)
            for signal in range(_N_SIGNALS):
                value = signals[at, signal]
                if value != 0:
                    for reach in range(_N_RANGES):
                        amount = _NEARNESS[distance, reach] * abs(value) * totals[signal, reach]
                        zone = _CLOSE_AFTER if reach == _CLOSE and at >= stop else reach
                        if (
                            reach == _WHOLE
                            and first < stop
                            and (flags[at] ^ flags[first]) & CONCEDED
                        ):
                            zone = _OPPOSED
                        feature = (zone * _N_SIGNALS + signal) * 2 + (value > 0)
                        count = _put(output, count, feature, amount, at)

        if first < stop:
            before = after = int64(256)
            if first > low and not flags[first] & CLAUSE_START:
                before, feature = (
                    int64(word_classes[first - 1]),
                    words[first - 1] * channels + _BEFORE,
                )
                count = _put(output, count, shared + feature, 1.0, aspect)
            if stop < high and not flags[stop] & CLAUSE_START:
                after, feature = int64(word_classes[stop]), words[stop] * channels + _AFTER
                count = _put(output, count, shared + feature, 1.0, aspect)
            second_before = int64(word_classes[first - 2]) if first > low + 1 else 256
            second_after = int64(word_classes[stop + 1]) if stop + 1 < high else 256
            count = _put(output, count, _pair(int64(1), second_before, before), 1.0, aspect)
            count = _put(output, count, _pair(int64(2), after, second_after), 1.0, aspect)
            count = _put(output, count, _pair(int64(3), before, after), 1.0, aspect)
            count = _put(output, count, _pair(int64(4), zero, second_before), 1.0, aspect)
            count = _put(output, count, _pair(int64(5), zero, second_after), 1.0, aspect)

        count = _put(output, count, _pair(int64(6), zero, bounds[mention, 5]), 1.0, aspect)
        count = _put(output, count, _pair(int64(7), zero, bounds[mention, 6]), 1.0, aspect)

        # The review matters most where the sentence itself says little.
        silence = _DOUBT[_WIDE] * totals[LEXICON, _WIDE]
        for part in range(_N_CONTEXTS):
            for signal in range(_N_SIGNALS):
                feature = N_OWN_SIGNALS + (part * _N_SIGNALS + signal) * 2
                tone = np.float64(context[sentence, part, signal])
                count = _put(output, count, feature, tone, int64(REVIEW))
                count = _put(output, count, feature + 1, tone * silence, int64(REVIEW))
        output[0][mention + 1] = count

"""Finding the phrases that occur often enough to be rules, in two passes and bounded memory.

The first pass counts by hash. That can only overcount, so a phrase whose counter stays low is
surely rare, and the second pass counts the others exactly.
"""

from collections.abc import Callable, Iterable

import numpy as np
from numba import int64, uint64

from sentirule.compiled import kernel, prefetch
from sentirule.text.flags import NEGATED, SENTENCE_START
from sentirule.text.tokens import Tokens
from sentirule.threads import map_threads

MAX_PHRASE = 3
_MOST_COUNTER_BITS = 28
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SATURATED = 255
_AHEAD = 32  # tokens, for prefetching
_COUNT = MAX_PHRASE  # the column after a phrase's codes


def frequent_phrases(
    blocks: Callable[[], Iterable[Tokens]], n_tokens: int, min_count: int, limit: int
) -> np.ndarray:
    """Rows of codes, padded with zeros, for the phrases of two to MAX_PHRASE words.

    Each occurs `min_count` times or more. If over `limit` of one length do, the commonest are
    kept. `blocks` gives the tokens anew for each pass.
    """

    def of_length(length: int) -> np.ndarray:
        counters = np.zeros(2 << min(n_tokens.bit_length(), _MOST_COUNTER_BITS - 1), np.uint8)
        rises = np.zeros(_SATURATED + 1, np.int64)  # how many counters rose from each value
        for tokens in blocks():
            _count_hashes(tokens.words, tokens.flags, length, counters, rises)
        crowded = int(np.count_nonzero(rises[: _SATURATED - 1] > 2 * limit))
        threshold = min(max(min_count, crowded + 1), _SATURATED)
        bits = int(2 * rises[threshold - 1] + 8).bit_length()
        while (table := _count_exactly(blocks(), length, counters, threshold, bits)) is None:
            bits += 1
        table = table[table[:, _COUNT] >= max(threshold, min_count)]
        # Sorted in full, so the order owes nothing to the hash, and common phrases sit together.
        last_codes = table[:, 1].astype(np.int64) << 32 | table[:, 2]
        first_code = -table[:, _COUNT].astype(np.int64) << 32 | table[:, 0]
        return table[np.lexsort((last_codes, first_code))[:limit], :MAX_PHRASE]

    return np.concatenate(map_threads(of_length, range(2, MAX_PHRASE + 1)))


def _count_exactly(
    blocks: Iterable[Tokens], length: int, counters: np.ndarray, threshold: int, bits: int
) -> np.ndarray | None:
    table = np.zeros((1 << bits, MAX_PHRASE + 1), np.int32)
    room, waiting = 3 * len(table) // 4, np.empty(512, np.int64)
    for tokens in blocks:
        room = _count_phrases(
            tokens.words, tokens.flags, length, counters, threshold, table, room, waiting
        )
        if room < 0:
            return None
    return table


@kernel(forceinline=True)
def _phrase(words: np.ndarray, flags: np.ndarray, at: int, length: int) -> tuple[int, ...]:
    """The codes of the phrase at `at`, whether it stays in one sentence, and its hash."""
    start, middle, last = uint64(at), uint64(at + 1), uint64(at + length - 1)
    first = words[start] << 1 | flags[start] & NEGATED
    second = words[middle] << 1 | flags[middle] & NEGATED
    third = (words[last] << 1 | flags[last] & NEGATED) * (length - 2)
    mixed = ((uint64(first) << uint64(32) | uint64(second)) * _MIX + uint64(third)) * _MIX
    whole = (flags[middle] | flags[last]) & SENTENCE_START == 0
    return first, second, third, whole, int64((mixed ^ mixed >> uint64(29)) * _MIX >> uint64(34))


@kernel
def _count_hashes(
    words: np.ndarray, flags: np.ndarray, length: int, counters: np.ndarray, rises: np.ndarray
) -> None:
    n_phrases = len(words) - length + 1
    for at in range(n_phrases):
        ahead = _phrase(words, flags, min(at + _AHEAD, n_phrases - 1), length)[4]
        prefetch(counters, ahead & len(counters) - 1)
        _, _, _, whole, mixed = _phrase(words, flags, at, length)
        slot = uint64(mixed & len(counters) - 1)
        count = counters[slot]
        counters[slot] = count + (whole & (count < _SATURATED))
        rises[count] += whole


@kernel
def _count_phrases(
    words: np.ndarray,
    flags: np.ndarray,
    length: int,
    counters: np.ndarray,
    threshold: int,
    table: np.ndarray,
    room: int,
    waiting: np.ndarray,
) -> int:
    """Returns how many more phrases the table has room for, or -1 if it ran out."""
    n_phrases = len(words) - length + 1
    for window in range(0, n_phrases, len(waiting)):
        n_waiting = 0
        for at in range(window, min(window + len(waiting), n_phrases)):
            ahead = _phrase(words, flags, min(at + _AHEAD, n_phrases - 1), length)[4]
            prefetch(counters, ahead & len(counters) - 1)
            _, _, _, whole, mixed = _phrase(words, flags, at, length)
            wanted = whole & (counters[uint64(mixed & len(counters) - 1)] >= threshold)
            prefetch(table, (mixed & len(table) - 1) * wanted)
            waiting[uint64(n_waiting)] = at
            n_waiting += wanted
        for place in range(n_waiting):
            first, second, third, _, mixed = _phrase(words, flags, waiting[place], length)
            row = uint64(mixed & len(table) - 1)
            while (
                table[row, 0] ^ first | table[row, 1] ^ second | table[row, 2] ^ third
            ) and table[row, _COUNT]:
                row = row + uint64(1) & uint64(len(table) - 1)
            room -= table[row, _COUNT] == 0
            if room < 0:
                return -1
            table[row, 0], table[row, 1], table[row, 2] = first, second, third
            table[row, _COUNT] += 1
    return room

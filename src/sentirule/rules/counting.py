"""Finding the words and phrases that occur often enough to be rules, in bounded memory.

The three words from each token on are packed into one number, its key. Sorting the keys brings
equal phrases together. They are first dealt into parts by their first two words, so that each
part can be sorted by itself, in the CPU's cache.
"""

from collections.abc import Iterable

import numpy as np
from numba import uint32, uint64

from sentirule.compiled import kernel
from sentirule.rules.patterns import token_codes
from sentirule.rules.spool import Spool
from sentirule.text.flags import NEGATED, SENTENCE_START
from sentirule.text.tokens import Tokens
from sentirule.threads import map_ahead, map_threads, thread_count

MAX_PHRASE = 3
_WORD_BITS = np.uint64(21)
_LAST_WORD = np.uint64((1 << 21) - 1)
_PART_TOKENS, _MOST_PART_BITS = 1 << 17, 8
_SKEW = 8  # a part may hold this many times its even share of the commonest phrases
_MIX = np.uint64(0x9E3779B97F4A7C15)
_MEMORY = 128 << 20


def count_codes(blocks: Iterable[Tokens], n_words: int) -> np.ndarray:
    """How often each token code occurs, in a vocabulary of `n_words`."""
    counts = np.zeros(2 * n_words, np.int64)
    for tokens in blocks:
        counts += np.bincount(token_codes(tokens), minlength=len(counts))
    return counts


def commonest(counts: np.ndarray, limit: int) -> np.ndarray:
    """The places of the `limit` highest counts, highest first. A tie goes to the earlier."""
    # One sort of plain numbers is many times faster than a stable `argsort`.
    ranked = -counts.astype(np.int64) << 32 | np.arange(len(counts))
    return np.sort(ranked)[:limit] & 0xFFFFFFFF


def frequent_phrases(
    blocks: Iterable[Tokens], code_counts: np.ndarray, min_count: int, limit: int
) -> np.ndarray:
    """Rows of codes, padded with zeros, for the phrases of two to MAX_PHRASE words.

    Each occurs `min_count` times or more. If over `limit` of one length do, the commonest are
    kept, and they come first. `code_counts` is as `count_codes` gives it.
    """
    codes = np.flatnonzero(code_counts >= min_count)
    codes = np.append(0, np.sort(codes[commonest(code_counts[codes], int(_LAST_WORD))]))
    numbers = np.zeros(len(code_counts), np.uint32)  # 0 for a word too rare to be in a phrase
    numbers[codes] = np.arange(len(codes))
    n_parts = 1 << min(int(code_counts.sum() // _PART_TOKENS).bit_length(), _MOST_PART_BITS)

    def deal(tokens: Tokens) -> list[np.ndarray]:
        keys, dealt = (np.empty(len(tokens.words), np.uint64) for _ in range(2))
        ends = np.zeros(n_parts + 1, np.int64)
        _deal_keys(tokens.words, tokens.flags, numbers, keys, ends, dealt)
        return np.split(dealt[: ends[-1]], ends[:-2])

    def count(part: int) -> list[tuple[np.ndarray, np.ndarray]]:
        keys = np.concatenate([hands[at][0] for at in range(part, len(hands), n_parts)])
        keys.sort()
        most = _SKEW * limit // n_parts + 1
        pairs, triples = keys & ~_LAST_WORD, keys[keys & _LAST_WORD > 0]
        return [_frequent(phrases, min_count, most) for phrases in (pairs, triples)]

    with Spool(_MEMORY) as hands:
        for parts in map_ahead(deal, blocks, thread_count()):
            for keys in parts:
                hands.append(keys)
        by_part = map_threads(count, range(n_parts if len(hands) else 0))
    kept = [np.zeros(0, np.uint64)]
    for of_one_length in zip(*by_part, strict=True):
        keys, counts = map(np.concatenate, zip(*of_one_length, strict=True))
        order = keys.argsort()  # so that the result owes nothing to the parts
        kept.append(keys[order[commonest(counts[order], limit)]])
    shifts = _WORD_BITS * np.arange(MAX_PHRASE, dtype=np.uint64)[::-1]
    unpacked = np.concatenate(kept)[:, None] >> shifts & _LAST_WORD
    return codes.astype(np.int32).take(unpacked.view(np.int64))


def _frequent(keys: np.ndarray, min_count: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of some sorted keys that occur often enough, and their counts."""
    is_edge = np.ones(len(keys) + 1, bool)
    is_edge[1:-1] = keys[1:] != keys[:-1]
    counts = np.diff(starts := np.flatnonzero(is_edge))
    kept = np.flatnonzero(counts >= min_count)
    if len(kept) > most:
        kept = kept[commonest(counts[kept], most)]
    return keys[starts[kept]], counts[kept]


@kernel(forceinline=True)
def _part(key: uint64, n_parts: int) -> uint64:
    return (key >> _WORD_BITS) * _MIX >> uint64(64 - _MOST_PART_BITS) & uint64(n_parts - 1)


@kernel
def _deal_keys(
    words: np.ndarray,
    flags: np.ndarray,
    numbers: np.ndarray,
    keys: np.ndarray,
    ends: np.ndarray,
    dealt: np.ndarray,
) -> None:
    """Fill `dealt` with the keys of the phrases, part by part, and `ends` with where each ends.

    A key has zeros for any words past its sentence's end, or past a word with no number.
    """
    n_parts, count, rest = len(ends) - 1, uint64(0), uint64(0)
    for back in range(len(words)):
        at = uint64(len(words) - 1 - back)
        number = uint64(numbers[uint32(words[at] << 1 | flags[at] & NEGATED)])
        keys[count] = key = (number << _WORD_BITS << _WORD_BITS | rest) * uint64(number > 0)
        count += uint64((number > 0) & (rest > 0))
        rest = (key >> _WORD_BITS) * uint64(flags[at] & SENTENCE_START == 0)
    for at in range(count):
        ends[_part(keys[at], n_parts) + uint64(1)] += 1
    for part in range(n_parts):
        ends[part + 1] += ends[part]
    for at in range(count):
        hand = _part(keys[at], n_parts)
        dealt[uint64(ends[hand])] = keys[at]
        ends[hand] += 1

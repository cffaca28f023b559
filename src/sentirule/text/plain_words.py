"""The scanner's fast path, which reads plain ASCII words 64 bytes at a time."""

import numpy as np
from numba import int64, uint32, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import ndarray

from sentirule.compiled import kernel
from sentirule.text import flags as fl
from sentirule.text.wide_reads import bytes_among, bytes_repeated, eight_bytes
from sentirule.text.word_table import Table, first_slot, word_key

_LOWER = np.uint64(0x2020202020202020)

# Each token's word, flags, first byte and end. The last two are indexed modulo `wrap + 1`, the
# final item, so a caller that wants no spans can keep them short.
Output = tuple[ndarray, ndarray, ndarray, ndarray, int]


@kernel(forceinline=True)
def _below(place: uint64) -> uint64:
    return ~uint64(0) if place >= 64 else (uint64(1) << uint64(place)) - uint64(1)


@kernel(forceinline=True)
def _survey(data: ndarray, at: uint64, end: int) -> tuple[uint64, ...]:
    """Bits for 64 bytes: letters, ends of clauses, ends of sentences, and all that is involved."""
    one, within = uint64(1), _below(end - int64(at))
    letters = bytes_among(data, at, 97, 26, 32) & within
    sentence_ends = bytes_among(data, at, 46, 1, 0)  # .
    clause_ends = bytes_among(data, at, 44, 1, 0) | bytes_among(data, at, 40, 2, 0)  # , ( )
    gaps = bytes_among(data, at, 34, 1, 2) | bytes_among(data, at, 39, 1, 0)  # space " '
    gaps |= bytes_among(data, at, 45, 1, 0) & letters >> one  # -
    doubled = letters & bytes_repeated(data, at)
    long = letters & letters >> one
    for shift in (2, 4, 8):
        long &= long >> uint64(shift)
    plain = (letters | sentence_ends | clause_ends | gaps) & within
    involved = ~plain | doubled & doubled >> one | long
    return letters, clause_ends | sentence_ends, sentence_ends, involved


@kernel(forceinline=True)
def read_plain_words(
    data: ndarray,
    start: int,
    end: int,
    follows: ndarray,
    table: Table,
    add: bool,
    tokens: Output,
    n_tokens: int,
    pending: int,
) -> tuple[int, int, int, bool]:
    """Read on while words are short and ASCII, with plain marks between them, as most are.

    Returns where it stopped, the token count, the next token's flags, and whether the last word
    may complete a rewrite. Indexes are unsigned, which spares a test for negative ones.
    """
    words, flags, starts, ends, _ = tokens
    wrap = uint64(tokens[4])
    slots, keys, plain = table[0], table[1], uint64(len(follows) - 1)
    one, at, count = uint64(1), uint64(start), uint64(n_tokens)
    limit = uint64(max(min(end, len(data) - 80, start + len(words) - n_tokens - 64), 0))
    previous = uint64(words[max(n_tokens - 1, 0)])
    while at < limit:
        letters, clause_ends, sentence_ends, involved = _survey(data, at, end)
        # Adding a mark's bit carries it across the gap, to the start of the next word.
        clauses, sentences = ~letters + clause_ends, ~letters + sentence_ends
        reach = trailing_zeros(involved)
        byte = data[at + reach]
        joins = at + reach < uint64(end) and (byte >= 128 or byte == 38 or 48 <= byte <= 57)
        firsts, stops = letters & ~(letters << one), ~letters & letters << one
        stops &= _below(reach + uint64(not joins))
        stop = uint64(0)
        while stops:
            first, stop = trailing_zeros(firsts), trailing_zeros(stops)
            firsts, stops = firsts & firsts - one, stops & stops - one
            low, high = eight_bytes(data, at + first), eight_bytes(data, at + first + uint64(8))
            pending |= int64(clauses >> first & one) * fl.CLAUSE_START
            pending |= int64(sentences >> first & one) * fl.SENTENCE_START
            flags[count] = pending | int64(~low >> uint64(5) & one) * fl.CAPITALISED
            low, high = word_key(low | _LOWER, high | _LOWER, stop - first & uint64(15))
            slot = first_slot(slots, low, high)
            word = uint64(uint32(slots[slot]))
            while min(keys[word << one] ^ low | keys[word << one | one] ^ high, word):
                slot = slot + one & uint64(len(slots) - 1)
                word = uint64(uint32(slots[slot]))
            if add and not word:
                return int64(at + first), int64(count), pending, False
            words[count], starts[count & wrap], ends[count & wrap] = word, at + first, at + stop
            count, pending = count + one, 0
            if follows[min(word, plain)] >> (previous & uint64(63)) & one:
                return int64(at + stop), int64(count), 0, True
            previous = word
        onward = trailing_zeros((letters | involved) & ~_below(stop))
        gap = _below(onward) & ~_below(stop)
        pending |= (clause_ends & gap != 0) * fl.CLAUSE_START
        pending |= (sentence_ends & gap != 0) * fl.SENTENCE_START
        at += onward
        if involved or not onward:
            break
    return int64(at), int64(count), pending, False

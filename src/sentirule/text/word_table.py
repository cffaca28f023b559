"""The exact table that the scanner looks words up in.

A word table is (slots, pool, ends, sizes). Word `w` is `pool[ends[w]:ends[w + 1]]`. A slot is two
numbers: a word's first eight bytes, and then its next four below its id, so one read from memory
settles most words. Longer words are compared in full. Word 0 is the empty word, and stands for any
unknown one.
"""

import numpy as np
from numba import int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, Pointer, kernel, pointers, subroutine
from sentirule.text.wide_reads import eight_bytes

FULL = -1  # the word table or the output needs more room
SLOT_WIDTH = 2
KEY_BYTES = 12
SIZES = N_WORDS, MOST_WORDS, POOL_BYTES, LAST_SLOT = range(4)

# By length, the bytes of each half of a key that lie past the word. UTF-8 has no 0xFF, nor 0xFE.
PADDING = np.array([[0] * size + [0xFF] * (16 - size) for size in range(KEY_BYTES + 1)], np.uint8)
_PADDING, _LONG_WORD = PADDING.view(np.int64), 0xFE
_MIX_LOW, _MIX_HIGH = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)

Table = tuple[Pointer, ...]


@kernel(forceinline=True)
def first_slot(low: int, high: int, last_slot: int) -> int:
    mixed = uint64(low) * _MIX_LOW
    return int64((mixed ^ mixed >> uint64(32) ^ uint64(high)) * _MIX_HIGH >> uint64(32)) & last_slot


@subroutine
def find_word(table: Table, spelling: Pointer, length: int, add: bool) -> int:
    """The id of a spelling: 0 if it is absent, unless `add`."""
    slots, pool, ends, sizes = table
    padding, row = pointers(_PADDING), 2 * (length if length < KEY_BYTES else KEY_BYTES)
    low, high = eight_bytes(spelling, 0) | padding[row], eight_bytes(spelling, 8) | padding[row + 1]
    compared, mixed = length if length > KEY_BYTES else 0, uint64(0)
    for at in range(8, compared):
        mixed = (mixed + spelling[at]) * _MIX_LOW
        high = int64(mixed) >> 40 << 8 | _LONG_WORD
    high = int64(uint32(high))
    slot = first_slot(low, high, sizes[LAST_SLOT])
    while slots[slot + 1]:
        word = slots[slot + 1] >> 32
        if slots[slot] == low and slots[slot + 1] == word << 32 | high:
            at = 8
            while at < compared == ends[word + 1] - ends[word] and (
                pool[ends[word] + at] == spelling[at]
            ):
                at += 1
            if at >= compared:
                return word
        slot = slot + SLOT_WIDTH & sizes[LAST_SLOT]
    if not add:
        return 0
    word = sizes[N_WORDS]
    if word == sizes[MOST_WORDS] or ends[word] + length > sizes[POOL_BYTES]:
        return FULL
    at = 0
    while at < length:
        pool[ends[word] + at] = spelling[at]
        at += 1
    slots[slot], slots[slot + 1] = low, word << 32 | high
    ends[word + 1], sizes[N_WORDS] = ends[word] + length, word + 1
    return word


@kernel
def find_words(table: Arrays, pool: ndarray, ends: ndarray, add: bool, ids: ndarray) -> None:
    """Look up, or add, each word of a pool. The table needs room, and the pool 16 spare bytes."""
    for word in range(len(ids)):
        length = ends[word + 1] - ends[word]
        spelling = pointers(pool[ends[word] :])
        ids[word] = find_word(pointers(table), spelling, length, add) if length else 0

"""The exact table that the scanner looks words up in.

A word table is (slots, keys, pool, ends, size). Word `w` is `pool[ends[w]:ends[w + 1]]`, and its
key is its first 15 bytes and its length. Longer words are compared in full, so hashes only
choose where to look. Word 0 is the empty word, and stands for any unknown one.
"""

import numpy as np
from numba import int64, uint64
from numba.cpython.unsafe.numbers import leading_zeros
from numpy import ndarray

from sentirule.compiled import kernel, subroutine
from sentirule.text.wide_reads import eight_bytes

FULL = -1  # the word table or the output needs more room

_MIX_LOW, _MIX_HIGH = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_LOW_MASKS = np.array([(1 << 8 * min(length, 8)) - 1 for length in range(16)], np.uint64)
_HIGH_MASKS = np.array([(1 << 8 * max(length - 8, 0)) - 1 for length in range(16)], np.uint64)

Table = tuple[ndarray, ndarray, ndarray, ndarray, ndarray]


@kernel(forceinline=True)
def word_key(low: uint64, high: uint64, length: int) -> tuple[uint64, uint64]:
    kept = min(uint64(length), uint64(15))
    return low & _LOW_MASKS[kept], high & _HIGH_MASKS[kept] | uint64(length) << uint64(56)


@kernel(forceinline=True)
def first_slot(slots: ndarray, low: uint64, high: uint64) -> uint64:
    mixed = low * _MIX_LOW + high * _MIX_HIGH
    return mixed >> leading_zeros(uint64(len(slots) - 1))


@subroutine
def find_word(table: Table, spelling: ndarray, length: int, add: bool) -> int:
    """The id of a spelling: 0 if it is absent, unless `add`."""
    slots, keys, pool, ends, size = table
    low, high = word_key(eight_bytes(spelling, 0), eight_bytes(spelling, 8), length)
    tail = uint64(0)
    for at in range(15, length):
        tail = (tail + uint64(spelling[at])) * _MIX_LOW
    slot = int64(first_slot(slots, low ^ tail, high))
    while slots[slot]:
        word = slots[slot]
        if (
            keys[2 * word] == low
            and keys[2 * word + 1] == high
            and ends[word + 1] - ends[word] == length
        ):
            at = 15
            while at < length and pool[ends[word] + at] == spelling[at]:
                at += 1
            if at >= length:
                return word
        slot = (slot + 1) & (len(slots) - 1)
    if not add:
        return 0
    word = size[0]
    if word == len(ends) - 1 or ends[word] + length > len(pool):
        return FULL
    for at in range(length):
        pool[ends[word] + at] = spelling[at]
    keys[2 * word], keys[2 * word + 1] = low, high
    slots[slot], ends[word + 1] = word, ends[word] + length
    size[0] += 1
    return word


@kernel
def find_words(
    table: Table, pool: ndarray, ends: ndarray, add: bool, spelling: ndarray, ids: ndarray
) -> None:
    """Look up, or add, each word of a pool. The table and `spelling` must have room."""
    for word in range(len(ids)):
        length = ends[word + 1] - ends[word]
        for at in range(length):
            spelling[at] = pool[ends[word] + at]
        ids[word] = find_word(table, spelling, length, add) if length else 0

"""The compiled loop that names the language of each text.

It has its own plain reading of words, since it must cost far less than a scan: it stops as soon
as one language is well ahead, which is within a few words for most texts.
"""

import numpy as np
from numba import int16, int64, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, Pointer, kernel, pointers, shifted, subroutine
from sentirule.text.characters import read_code_point

# What the table of letters holds for a character that is no Latin letter.
BREAK, OTHER_SCRIPT, ACCENT = range(3)
LETTER_TABLE_SIZE = 0x2000
NO_WORDS, NOT_LATIN = -1, -2

# A cost is minus a log-probability, in these units, measured from the likeliest language.
NAT = 8
MOST_UNKNOWN_COST = 4 * NAT  # spelling alone is weak evidence
LONGEST_WORD = 24
EDGE = ord(" ")
ROW_BITS = 17  # of a slot; the rest check the hash

_DECISIVE = 12 * NAT
_CLOSE_KIN = 2  # as Norwegian and Swedish are to Danish
_CHECK_EVERY, _MOST_WORDS, _MOST_OTHER_LETTERS = 4, 60, 40
_EAST_ASIAN_FIRST, _EAST_ASIAN_LAST = 0x2E80, 0xD7FF
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SPACE, _AT, _COLON, _SLASH = b" @:/"


# The build calls these three from Python too.
@kernel
def extend_hash(value: int, letter: int) -> int:
    return int64((uint64(value) ^ uint64(letter)) * _MULTIPLIER)


@kernel
def slot_and_check(value: int, slots: int) -> tuple[int, int]:
    """Where to look for a word's hash among a power of two of slots, and what to find there."""
    high = value >> 28 & (1 << 36) - 1
    return high & slots - 1, high >> 21


@kernel
def trigram_row(first: int, second: int, third: int, rows: int) -> int:
    return slot_and_check(extend_hash(first << 32 | second << 16, third), rows)[0]


@kernel(forceinline=True)
def _read_word(
    data: Pointer, at: int, end: int, letters: Pointer, word: Pointer
) -> tuple[int, int, int, int]:
    """Read letters into `word`, and the character after them.

    Returns where reading stopped, the word's length and hash, and that character's entry.
    """
    length = value = point = letter = int64(0)
    while at < end:
        point, at = read_code_point(data, at, end)
        if point < LETTER_TABLE_SIZE:
            letter = int64(letters[point])
        else:
            letter = OTHER_SCRIPT if _EAST_ASIAN_FIRST <= point <= _EAST_ASIAN_LAST else BREAK
        if letter < ACCENT:
            break
        if letter > ACCENT and length < LONGEST_WORD:
            word[length], value, length = letter, extend_hash(value, letter), length + 1
    if point == _AT or (point == _COLON and at < end and data[at] == _SLASH):
        length = 0  # addresses and links are in no language
        while at < end and data[at] > _SPACE:
            at += 1
    return at, length, value, letter


@subroutine
def _add(totals: Pointer, costs: Pointer, width: int) -> None:
    for language in range(width):
        totals[language] += costs[language]


@subroutine
def _least(totals: Pointer, width: int, lead: int) -> tuple[int, int]:
    """The least cost, and how many other languages cost less than `lead` more."""
    least, close = totals[0], int16(-1)
    for language in range(width):
        least = totals[language] if totals[language] < least else least
    for language in range(width):
        close = int16(close + (totals[language] < int16(least + lead)))
    return least, close


@kernel
def find_languages(
    texts: Arrays, tables: Arrays, prior: ndarray, lead: int, scratch: Arrays, output: Arrays
) -> None:
    """Give each text a column of the tables, and say whether it beat all but its kin by `lead`."""
    data, bounds = pointers(texts)
    letters, slots, costs, trigrams = pointers(tables)
    word, own, totals = pointers(scratch)
    found, sure = pointers(output)
    n_slots, width, n_trigrams = len(tables[1]), tables[2].shape[1], len(tables[3])
    for text in range(len(output[0])):
        for language in range(width):
            totals[language] = pointers(prior)[language]
        at, end = bounds[text], bounds[text + 1]
        words = latin = other = 0
        while at < end and words < _MOST_WORDS and other < _MOST_OTHER_LETTERS:
            at, length, value, last = _read_word(data, at, end, letters, word)
            other += last == OTHER_SCRIPT
            if length == 0:
                continue
            slot, check = slot_and_check(value, n_slots)
            while slots[slot] and slots[slot] >> ROW_BITS != check:
                slot = slot + 1 & n_slots - 1
            if slots[slot]:
                _add(totals, shifted(costs, width * (slots[slot] & (1 << ROW_BITS) - 1)), width)
            else:  # a word that no list has counts by its runs of three letters
                for language in range(width):
                    own[language] = costs[language]
                first, second, word[length] = int64(EDGE), int64(word[0]), EDGE
                for place in range(1, length + 1):
                    third = int64(word[place])
                    row = trigram_row(first, second, third, n_trigrams)
                    _add(own, shifted(trigrams, width * row), width)
                    first, second = second, third
                least = _least(own, width, lead)[0]
                for language in range(width):
                    cost = int16(own[language] - least)
                    totals[language] += (
                        cost if cost < MOST_UNKNOWN_COST else int16(MOST_UNKNOWN_COST)
                    )
            words, latin = words + 1, latin + length
            if words % _CHECK_EVERY == 0 and _least(totals, width, int64(_DECISIVE))[1] == 0:
                break
        if 2 * other > latin and other > 1:
            found[text], sure[text] = NOT_LATIN, True
        elif words:
            (least, rivals), best = _least(totals, width, lead), 0
            while totals[best] != least:
                best += 1
            found[text], sure[text] = best, rivals <= _CLOSE_KIN
        else:
            found[text], sure[text] = NO_WORDS, False

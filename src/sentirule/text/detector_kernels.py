"""The compiled loop that names the language of each text.

It has its own plain reading of words, since it must cost far less than a scan: it stops as soon
as one language is well ahead, which is within a few words for most texts.
"""

import numpy as np
from numba import int16, int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, kernel, subroutine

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
    high = int64(uint64(value) >> uint64(28))
    return high & slots - 1, high >> 21


@kernel
def trigram_row(first: int, second: int, third: int, rows: int) -> int:
    return slot_and_check(extend_hash(first << 32 | second << 16, third), rows)[0]


@subroutine
def _read_letter(data: ndarray, at: int, end: int, letters: ndarray) -> tuple[int, int]:
    """The table's entry for a character of several bytes, and where the next one starts."""
    point = int64(data[at])
    more = 1 + (point >= 0xE0) + (point >= 0xF0)
    point &= 0x3F >> more
    after = min(at + 1 + more, end)
    for following in range(at + 1, after):
        point = point << 6 | int64(data[following]) & 0x3F
    if point < len(letters):
        return int64(letters[point]), after
    return OTHER_SCRIPT if _EAST_ASIAN_FIRST <= point <= _EAST_ASIAN_LAST else BREAK, after


@kernel(forceinline=True)
def _read_word(
    data: ndarray, at: int, end: int, letters: ndarray, word: ndarray
) -> tuple[int, int, int, int]:
    """Read letters into `word`, and the character after them.

    Returns where reading stopped, the word's length and hash, and that character's entry.
    """
    length = value = byte = letter = int64(0)
    while at < end:
        byte = int64(data[uint64(at)])
        if byte < 0x80:
            letter, at = int64(letters[uint32(byte)]), at + 1
        else:
            letter, at = _read_letter(data, at, end, letters)
        if letter < ACCENT:
            break
        if letter > ACCENT and length < LONGEST_WORD:
            word[uint32(length)] = letter
            value = extend_hash(value, letter)
            length += 1
    if byte == _AT or (byte == _COLON and at < end and data[at] == _SLASH):
        length = 0  # addresses and links are in no language
        while at < end and data[at] > _SPACE:
            at += 1
    return at, length, value, letter


@kernel(forceinline=True)
def _find_row(slots: ndarray, value: int) -> int:
    slot, check = slot_and_check(value, len(slots))
    while slots[uint32(slot)]:
        entry = int64(slots[uint32(slot)])
        if entry >> ROW_BITS == check:
            return entry & (1 << ROW_BITS) - 1
        slot = slot + 1 & len(slots) - 1
    return 0


@subroutine
def _add_unknown(tables: Arrays, word: ndarray, length: int, own: ndarray, totals: ndarray) -> None:
    """A word that no list has counts by its runs of three letters."""
    _, _, costs, trigrams = tables
    for language in range(len(own)):
        own[language] = costs[0, language]
    first, second = int64(EDGE), int64(word[0])
    for at in range(1, length + 1):
        third = int64(word[at]) if at < length else EDGE
        row = uint32(trigram_row(first, second, third, len(trigrams)))
        for language in range(len(own)):
            own[language] += trigrams[row, language]
        first, second = second, third
    least = _least(own)
    for language in range(len(own)):
        totals[language] += min(int16(own[language] - least), int16(MOST_UNKNOWN_COST))


@kernel(forceinline=True)
def _least(costs: ndarray) -> int:
    least = costs[0]
    for language in range(len(costs)):
        least = min(least, costs[language])
    return least


@kernel(forceinline=True)
def _leader(totals: ndarray, lead: int) -> tuple[int, int]:
    """The cheapest language, and how many others cost less than `lead` more."""
    least, close = _least(totals), int16(0)
    bound = int16(least + lead)
    for language in range(len(totals)):
        close = int16(close + (totals[language] < bound))
    best = 0
    while totals[best] != least:
        best += 1
    return best, close - 1


@kernel
def find_languages(
    texts: Arrays, tables: Arrays, prior: ndarray, lead: int, scratch: Arrays, output: Arrays
) -> None:
    """Give each text a column of the tables, and say whether it beat all but its kin by `lead`."""
    data, bounds = texts
    letters, slots, costs, _ = tables
    word, own, totals = scratch
    found, sure = output
    for text in range(len(found)):
        for language in range(len(totals)):
            totals[language] = prior[language]
        at, end = bounds[text], bounds[text + 1]
        words = latin = other = 0
        while at < end and words < _MOST_WORDS and other < _MOST_OTHER_LETTERS:
            at, length, value, last = _read_word(data, at, end, letters, word)
            other += last == OTHER_SCRIPT
            if length == 0:
                continue
            row = _find_row(slots, value)
            if row:
                for language in range(len(totals)):
                    totals[language] += costs[uint32(row), language]
            else:
                _add_unknown(tables, word, length, own, totals)
            words, latin = words + 1, latin + length
            if words % _CHECK_EVERY == 0 and _leader(totals, int64(_DECISIVE))[1] == 0:
                break
        if 2 * other > latin and other > 1:
            found[text], sure[text] = NOT_LATIN, True
        elif words:
            found[text], rivals = _leader(totals, lead)
            sure[text] = rivals <= _CLOSE_KIN
        else:
            found[text], sure[text] = NO_WORDS, False

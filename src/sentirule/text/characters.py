"""What each Unicode character is to the scanner, from a table frozen in the package."""

from functools import cache
from pathlib import Path

import numpy as np
from numba import int64

from sentirule.compiled import Pointer, kernel

TABLE_PATH = Path(__file__).parent / "data" / "unicode.npz"
TABLE_SIZE = 0x20000  # past it lie only ideographs, tags and private use

SEPARATOR = 0
LETTER = 1
CAPITAL = 2
DIGIT = 3
MARK = 4  # belongs to the character before it
IGNORED = 5  # joiners, variation selectors, skin tones
SOLO = 6  # of a script without spaces: each is a word, and phrases join them
EMOJI = 7
REGIONAL = 8  # two make a flag
EXCLAIMING = 9  # ends a sentence, and is a word too
STOP = 10  # ends a sentence
PAUSE = 11  # ends a clause

KIND_MASK = 0xF
COMBINING_SHIFT = 4  # 8 bits
FOLD_LENGTH_SHIFT = 12  # 3 bits; 0 when the character folds to itself
FOLD_START_SHIFT = 15


@kernel(forceinline=True)
def read_code_point(data: Pointer, at: int, end: int) -> tuple[int, int]:
    """The character whose UTF-8 starts at `at`, and where the next one starts."""
    point, after = int64(data[at]), at + 1
    if point >= 0x80:
        more = 1 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x3F >> more
        while after <= at + more and after < end:
            point, after = point << 6 | data[after] & 0x3F, after + 1
    return point, after


@cache
def character_table() -> np.ndarray:
    """Packed properties of each code point, followed by the code points of all foldings."""
    with np.load(TABLE_PATH) as stored:
        lengths = stored["fold_lengths"].astype(np.int32)
        packed = (
            stored["kinds"]
            | stored["combining"].astype(np.int32) << COMBINING_SHIFT
            | lengths << FOLD_LENGTH_SHIFT
            | (np.cumsum(lengths, dtype=np.int32) - lengths) << FOLD_START_SHIFT
        )
        return np.concatenate([packed, stored["folds"]])


@cache
def entity_table() -> np.ndarray:
    """Rows of (an HTML entity's name as a big-endian number, its code point), and then zeros."""
    with np.load(TABLE_PATH) as stored:
        return np.pad(stored["entities"], ((0, 1), (0, 0)))

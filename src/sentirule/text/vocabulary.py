"""Words and their ids, in arrays that the compiled scanner can search."""

from collections.abc import Iterable

import numpy as np

from sentirule.text.ragged import gather_ranges
from sentirule.text.word_table import find_words


class Vocabulary:
    """Gives each distinct word an id, in order of arrival. Id 0 stands for any unknown word."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._allocate(2, 16)
        self._words = [""]
        self.add(words)

    def __len__(self) -> int:
        return int(self.table[4][0])

    @property
    def words(self) -> list[str]:
        """Every word, by id, as the scanner spells it: case-folded and decomposed."""
        known = self._words
        if len(known) < len(self):
            self._words = known + self.spell(np.arange(len(known), len(self)))
        return self._words

    def spell(self, ids: np.ndarray) -> list[str]:
        """A few words of a vocabulary that may be too large to list."""
        pool, ends = self._pool()
        picked, edges = gather_ranges(ends, ids)
        # Scanned words never hold a NUL, and one split is far quicker than a slice for each.
        return np.insert(pool[picked], edges[1:], 0).tobytes().decode().split("\0")[:-1]

    def ids(self, words: "Iterable[str] | Vocabulary") -> np.ndarray:
        """The id of each word, or 0."""
        return self._find(*_as_pool(words), add=False)

    def add(self, words: "Iterable[str] | Vocabulary") -> np.ndarray:
        """The id of each word, after adding those that are new."""
        pool, ends = _as_pool(words)
        own_pool, own_ends = self._pool()
        needed = len(self) + len(ends), len(own_pool) + len(pool)
        if needed[0] >= len(self.table[3]) or needed[1] > len(self.table[2]):
            self._allocate(needed[0] + len(self) // 2, needed[1] + len(own_pool) // 2)
            self._find(own_pool, own_ends, add=True)
        return self._find(pool, ends, add=True)

    def copy(self, room: int = 0) -> "Vocabulary":
        """The same words and ids, with room for about `room` more."""
        pool, ends = self._pool()
        twin = object.__new__(Vocabulary)
        twin._allocate(len(self) + room, len(pool) + 12 * room)
        twin._find(pool, ends, add=True)
        twin._words = self._words
        return twin

    def _allocate(self, words: int, pool_bytes: int) -> None:
        self.table = (
            np.zeros(4 << words.bit_length(), np.int32),
            np.zeros(2 * words, np.uint64),
            np.empty(pool_bytes, np.uint8),
            np.zeros(words + 1, np.int64),
            np.ones(1, np.int64),
        )

    def _pool(self) -> tuple[np.ndarray, np.ndarray]:
        ends = self.table[3][: len(self) + 1]
        return self.table[2][: ends[-1]], ends

    def _find(self, pool: np.ndarray, ends: np.ndarray, add: bool) -> np.ndarray:
        ids = np.empty(len(ends) - 1, np.int32)
        spelling = np.zeros(np.diff(ends).max(initial=0) + 16, np.uint8)
        find_words(self.table, pool, ends, add, spelling, ids)
        return ids


def _as_pool(words: Iterable[str] | Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(words, Vocabulary):
        return words._pool()
    listed = words if isinstance(words, list) else list(words)
    pool = np.frombuffer(bytearray("".join(listed), "utf-8", "replace"), np.uint8)
    ends = np.append(0, np.fromiter(map(len, listed), np.int64, len(listed)).cumsum())
    if ends[-1] < len(pool):  # from characters to bytes
        ends = np.append(np.flatnonzero(pool & 0xC0 != 0x80), len(pool))[ends]
    return pool, ends

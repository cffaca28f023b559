"""Words and their ids, in arrays that the compiled scanner can search."""

from collections.abc import Iterable
from copy import copy

import numpy as np

from sentirule.compiled import Arrays
from sentirule.text.ragged import gather_ranges
from sentirule.text.word_table import N_WORDS, SLOT_WIDTH, find_words

_SPARE_BYTES = np.zeros(16, np.uint8)


class Vocabulary:
    """Gives each distinct word an id, in order of arrival. Id 0 stands for any unknown word."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._allocate(2, 16)
        self._words = [""]
        self.add(words)

    def __len__(self) -> int:
        return int(self.table[3][N_WORDS])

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

    def unlike_plain_words(self) -> np.ndarray:
        """The ids of the words that hold anything but the letters a to z."""
        pool, ends = self._pool()
        others = np.flatnonzero((pool < ord("a")) | (pool > ord("z")))
        return np.unique(ends.searchsorted(others, "right") - 1)

    def ids(self, words: "Iterable[str] | Vocabulary") -> np.ndarray:
        """The id of each word, or 0."""
        shared, pool, ends = self._unshared(words)
        return np.append(shared, self._find(pool, ends, add=False))

    def add(self, words: "Iterable[str] | Vocabulary") -> np.ndarray:
        """The id of each word, after adding those that are new."""
        shared, pool, ends = self._unshared(words)
        own_pool = self._pool()[0]
        needed = len(self) + len(ends), len(own_pool) + len(pool)
        if needed[0] >= len(self.table[2]) or needed[1] > len(self.table[1]):
            self._grow(needed[0] + len(self) // 2, needed[1] + len(own_pool) // 2)
        return np.append(shared, self._find(pool, ends, add=True))

    def copy(self, room: int = 0) -> "Vocabulary":
        """The same words and ids, with room for about `room` more."""
        twin = copy(self)
        twin._grow(len(self) + room, len(self._pool()[0]) + 12 * room)
        return twin

    def _grow(self, words: int, pool_bytes: int) -> None:
        """Move to new arrays. The words are hashed again only if the number of slots changes."""
        old, (pool, ends) = self.table, self._pool()
        self._allocate(words, pool_bytes, len(old[0]))
        if len(old[0]) != len(self.table[0]):
            self._find(pool, ends, add=True)
            return
        for new, kept in zip(self.table, (old[0], pool, ends), strict=False):
            new[: len(kept)] = kept
        self.table[3][N_WORDS] = len(ends) - 1

    def _unshared(self, words: "Iterable[str] | Vocabulary") -> tuple[np.ndarray, ...]:
        """The ids of the first words, as far as they are plainly this one's, and the rest's pool.

        Vocabularies that grew from one large one need no search for the words that they share.
        """
        if words is self._words:
            return np.arange(len(words), dtype=np.int32), *_as_pool([])
        (pool, ends), shared = _as_pool(words), 0
        if isinstance(words, Vocabulary):
            own_pool, own_ends = self._pool()
            same_bytes = _common_length(pool, own_pool)
            shared = (
                min(_common_length(ends, own_ends), int(ends.searchsorted(same_bytes, "right"))) - 1
            )
        return np.arange(shared, dtype=np.int32), pool[ends[shared] :], ends[shared:] - ends[shared]

    def _allocate(self, words: int, pool_bytes: int, slots: int = 0) -> None:
        slots = max(SLOT_WIDTH << (2 * words).bit_length(), slots)
        self.table: Arrays = (
            np.zeros(slots, np.int64),
            np.empty(pool_bytes, np.uint8),
            np.zeros(words + 1, np.int64),
            np.array(
                [1, words, pool_bytes, slots - SLOT_WIDTH], np.int64
            ),  # see `word_table.SIZES`
        )

    def _pool(self) -> tuple[np.ndarray, np.ndarray]:
        ends = self.table[2][: len(self) + 1]
        return self.table[1][: ends[-1]], ends

    def _find(self, pool: np.ndarray, ends: np.ndarray, add: bool) -> np.ndarray:
        ids = np.empty(len(ends) - 1, np.int32)
        find_words(self.table, np.append(pool, _SPARE_BYTES), ends, add, ids)
        return ids


def _common_length(one: np.ndarray, other: np.ndarray) -> int:
    size = min(len(one), len(other))
    return int(np.append(one[:size] != other[:size], True).argmax())


def _as_pool(words: Iterable[str] | Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(words, Vocabulary):
        return words._pool()
    listed = words if isinstance(words, list) else list(words)
    pool = np.frombuffer(bytearray("".join(listed), "utf-8", "replace"), np.uint8)
    ends = np.append(0, np.fromiter(map(len, listed), np.int64, len(listed)).cumsum())
    if ends[-1] < len(pool):  # from characters to bytes
        ends = np.append(np.flatnonzero(pool & 0xC0 != 0x80), len(pool))[ends]
    return pool, ends

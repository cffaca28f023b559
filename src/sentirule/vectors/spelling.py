"""Known words that stand in for an unknown one: a misspelling, a compound or a rare inflection."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import chain, takewhile
from typing import TYPE_CHECKING

import numpy as np

from sentirule.text.stemming import fold

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LONGEST = 32  # letters; a longer run is no word
_SHORTEST_MISSPELLING = 5  # shorter words are one letter away from too many others
_SHORTEST_PART = 3
_SHORTEST_ROOT = 5
_LONGEST_AFFIX = 5
_RARE_PART = 8000  # a part of only three letters must be commoner than the word at this rank
STRETCHED = re.compile(r"(.)\1{2,}")
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Speller:
    """`words` run from common to rare, so that the lower of two rows is the likelier word."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.rows = {word: row for row, word in enumerate(words)}

    def stand_in_rows(self, words: list[str]) -> list[list[int]]:
        """For each of these words, the known words whose sum means the same, if there are any."""
        pieces = [[word] if word in self.rows else fold(word).split() for word in words]
        found = {piece: self._exact(piece) for split in pieces for piece in split}
        unknown = [piece for piece, rows in found.items() if not rows and _may_be_word(piece)]
        for piece, row in zip(unknown, self.one_letter_off(unknown), strict=True):
            found[piece] = [row] if row >= 0 else self._compound(piece) or self._root(piece)
        return [[row for piece in split for row in found[piece]] for split in pieces]

    def stand_in_matrix(self, words: list[str]) -> "csr_array":
        """The same as a matrix, with a row for each of these words."""
        from scipy.sparse import csr_array

        lists = self.stand_in_rows(words)
        rows = np.fromiter(chain.from_iterable(lists), np.int32)
        ones = np.ones(len(rows), np.float32), rows, np.cumsum([0, *map(len, lists)])
        return csr_array(ones, (len(words), len(self.words)))

    def _exact(self, word: str) -> list[int]:
        if word in self.rows:
            return [self.rows[word]]
        for spelling in (word, STRETCHED.sub(r"\1\1", word), STRETCHED.sub(r"\1", word)):
            if spelling in self._folded:
                return [self._folded[spelling]]
        return []

    def one_letter_off(self, words: list[str]) -> list[int]:
        """The commonest word that one added, dropped, changed or swapped letter gives, or -1."""
        if not words:
            return []
        keys, rows = self._shortened
        wanted = _hashes_with_a_letter_dropped(words)
        places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        best = np.where((keys[places] == wanted) & (wanted > 0), rows[places], len(self.words))
        return [
            row if row < len(self.words) and _may_be_word(word) else -1
            for word, row in zip(words, best.min(axis=1).tolist(), strict=True)
        ]

    def _compound(self, word: str) -> list[int]:
        """The commonest pair of words that spell it, with or without a linking letter."""
        known, pairs = self._folded, []
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            head, tail = word[:cut], word[cut:]
            if head not in known and cut > _SHORTEST_ROOT:
                head = head[:-1]
            if all(
                part in known and (len(part) > _SHORTEST_PART or known[part] < _RARE_PART)
                for part in (head, tail)
            ):
                pairs.append([known[head], known[tail]])
        return min(pairs, key=max, default=[])

    def _root(self, word: str) -> list[int]:
        """The word that shares most of its beginning, or else the longest that ends it."""
        ordered, known = self._ordered, self._folded
        at = bisect_left(ordered, word)
        beside = ordered[max(at - 1, 0) : at + 1]
        shared, nearest = max((_letters_shared(word, other), other) for other in beside)
        if shared >= max(_SHORTEST_ROOT, max(len(word), len(nearest)) - _LONGEST_AFFIX):
            return [known[nearest]]
        endings = (word[cut:] for cut in range(1, len(word) - _SHORTEST_ROOT + 1))
        return next(([known[ending]] for ending in endings if ending in known), [])

    @cached_property
    def _folded(self) -> dict[str, int]:
        if "".join(self.words).isascii():
            return self.rows
        return {fold(self.words[row]): row for row in reversed(range(len(self.words)))}

    @cached_property
    def _ordered(self) -> list[str]:
        return sorted(self._folded)

    @cached_property
    def _shortened(self) -> tuple[np.ndarray, np.ndarray]:
        """Sorted hashes of the words, whole and shortened, each with its commonest word's row."""
        known = self._folded
        hashes = _hashes_with_a_letter_dropped(list(known))
        rows = np.fromiter(known.values(), np.int32, len(known)).repeat((hashes > 0).sum(axis=1))
        keys = hashes[hashes > 0]
        order = keys.argsort()
        firsts = np.flatnonzero(np.diff(keys[order], prepend=np.uint64(0)))
        return keys[order[firsts]], np.minimum.reduceat(rows[order], firsts)


def _letters_shared(word: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, word, other)))


def _may_be_word(letters: str) -> bool:
    return _SHORTEST_MISSPELLING <= len(letters) <= _LONGEST and letters.isalpha()


def _hashes_with_a_letter_dropped(words: list[str]) -> np.ndarray:
    """Column 0 hashes each word whole, and column `c` without its letter `c`; 0 past its end.

    The first letter is never dropped: people seldom get it wrong, and a gasket is no basket.
    """
    width = min(max(map(len, words)), _LONGEST)
    letters = np.array(words, f"U{width}").view(np.uint32).reshape(-1, width).astype(np.uint64)
    powers = np.cumprod(np.full(width + 1, _HASH_BASE))
    in_place, moved_up = letters * powers[1:], letters * powers[:-1]
    before = in_place.cumsum(axis=1) - in_place
    after = moved_up.sum(axis=1, keepdims=True) - moved_up.cumsum(axis=1)
    hashes = (before + after) * (letters > 0)
    hashes[:, 0] = in_place.sum(axis=1)
    return hashes

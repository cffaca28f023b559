"""The one matcher, for words, phrases and sets of terms."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from sentirule.compiled import Arrays, bound
from sentirule.rules import match_kernels
from sentirule.rules.match_kernels import EDGE_COLUMNS, FULL, NO_TERM, SIEVE_SHIFT, VALUE, WALKS
from sentirule.rules.patterns import AND, Patterns
from sentirule.text.ragged import gather_ranges, join_offsets, row_numbers
from sentirule.text.tokens import Tokens
from sentirule.text.vocabulary import Vocabulary
from sentirule.threads import free_threads, map_threads

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PIECE_TOKENS = 1 << 18
_MOST_TOKENS = 1 << 20  # in one piece, when there are no threads to share them
_NO_PLACES = np.empty((0, 3), np.int32)


@dataclass(slots=True)
class Matches:
    """Text `t` matches `patterns[offsets[t]:offsets[t + 1]]` (int32), each of them once.

    `settings` (uint8) has the bits of `match_kernels` for where each occurs. It is CONCEDED_ONLY
    for a pattern that occurs only before a "but" or after an "although".
    """

    patterns: np.ndarray
    settings: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def arrays(self) -> Arrays:
        return self.patterns, self.settings, self.offsets

    def rows(self) -> np.ndarray:
        """The text that each match belongs to."""
        return row_numbers(self.offsets)

    def take(self, rows: np.ndarray) -> "Matches":
        picked, offsets = gather_ranges(self.offsets, rows)
        return Matches(self.patterns[picked], self.settings[picked], offsets)

    @classmethod
    def concatenate(cls, parts: "list[Matches]") -> "Matches":
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.patterns for part in parts]),
            np.concatenate([part.settings for part in parts]),
            join_offsets([part.offsets for part in parts]),
        )

    def to_sparse(self, n_patterns: int) -> "csr_array":
        """A SciPy CSR array of ones, texts by patterns."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self.patterns), np.float32)
        offsets = self.offsets.astype(np.int32) if len(ones) < 2**31 else self.offsets
        return csr_array((ones, self.patterns.copy(), offsets), (len(self), n_patterns))


class Matcher:
    """Finds patterns in tokens that use `vocabulary`. It is safe to share between threads.

    A phrase stays within a sentence; the terms of a set may be anywhere in the text. If a word or
    phrase is listed twice, only the first is reported: `representatives` says which that is.
    """

    def __init__(self, patterns: Patterns, vocabulary: Vocabulary) -> None:
        self.n_patterns = len(patterns)
        ids = vocabulary.ids(patterns.words)
        # Words that the vocabulary lacks get ids past its end, which no token has.
        absent = np.flatnonzero(ids[1:] == 0) + 1
        ids[absent] = len(vocabulary) + np.arange(len(absent))
        codes = patterns.recoded(ids)

        joints = np.flatnonzero(patterns.codes == AND)
        owners = np.searchsorted(patterns.offsets, joints, side="right") - 1
        spans = np.column_stack([patterns.offsets[:-1], patterns.offsets[1:]])
        if len(joints):
            starts = np.sort(np.concatenate([spans[:, 0], joints + 1]))
            spans = np.column_stack([starts, np.sort(np.concatenate([spans[:, 1], joints]))])
        if (spans[:, 0] >= spans[:, 1]).any():
            raise ValueError("a rule has an empty term")
        # Most phrases extend another, so the table is far from full even at this size.
        bits = max((len(codes) - len(joints) - len(spans)) * 3 // 2, 32).bit_length()
        roots = np.zeros(2 * (len(vocabulary) + len(absent)), np.int32)
        edges = np.zeros((1 << bits, len(EDGE_COLUMNS)), np.int64)
        self._trie = roots, edges, np.zeros(edges.size >> SIEVE_SHIFT, np.int64)
        ends = np.empty(len(spans), np.int64)
        match_kernels.insert_terms(self._trie, codes, spans, ends)

        sizes = np.bincount(owners, minlength=len(patterns)) + 1
        in_set = np.repeat(sizes > 1, sizes)
        singles = np.flatnonzero(sizes == 1)
        terms = np.full(len(roots) + len(edges), NO_TERM, np.int32)
        terms[ends[~in_set][::-1]] = singles[::-1]
        unnumbered = np.unique(ends[in_set][terms[ends[in_set]] == NO_TERM])
        terms[unnumbered] = len(patterns) + np.arange(len(unnumbered))
        roots[:] = terms[: len(roots)] + 1
        edges[:, VALUE] = terms[len(roots) :] + 1
        self._longest = int((spans[:, 1] - spans[:, 0]).max(initial=1))
        self._n_terms = len(patterns) + len(unnumbered)
        self._terms, self._term_offsets = terms[ends], np.append(0, sizes.cumsum())
        self.representatives = np.arange(len(patterns))
        self.representatives[singles] = self._terms[~in_set]
        self._sets = self._index_sets(np.flatnonzero(sizes > 1))
        self._spare_scratch: list[Arrays] = []

    def _index_sets(self, sets: np.ndarray) -> tuple[np.ndarray, ...]:
        """File each set under its least used member, which is likely the rarest in text too."""
        picked, offsets = gather_ranges(self._term_offsets, sets)
        members = self._terms[picked].astype(np.int64)
        ranked = np.bincount(members)[members] * self._n_terms + members
        anchors = np.minimum.reduceat(ranked, offsets[:-1]) % max(self._n_terms, 1)
        sets = sets[np.argsort(anchors, kind="stable")]
        picked, offsets = gather_ranges(self._term_offsets, sets)
        anchored = np.append(0, np.bincount(anchors, minlength=self._n_terms).cumsum())
        return anchored, sets, offsets, self._terms[picked]

    def terms_of(self, pattern: int) -> np.ndarray:
        """The terms of a pattern, numbered as in `locate`."""
        return self._terms[self._term_offsets[pattern] : self._term_offsets[pattern + 1]]

    def match(self, tokens: Tokens) -> Matches:
        """The distinct patterns of each text, on all threads."""
        offsets = tokens.offsets
        size = len(tokens.words)
        if size <= _PIECE_TOKENS or (size <= _MOST_TOKENS and free_threads() == 1):
            return self._match(tokens, offsets, locate=False)[0]
        cuts = [0, *(np.flatnonzero(np.diff(offsets[:-1] // _PIECE_TOKENS)) + 1), len(tokens)]
        pieces = [offsets[start : stop + 1] for start, stop in pairwise(cuts)]
        return Matches.concatenate(map_threads(lambda p: self._match(tokens, p, False)[0], pieces))

    def locate(self, tokens: Tokens) -> tuple[Matches, np.ndarray]:
        """The matches, and a row (term, first token, last token) for every occurrence of a term.

        A pattern of one term shares its number. For the terms of a set, see `terms_of`.
        """
        return self._match(tokens, tokens.offsets, locate=True)

    def standing_match(self, tokens: Tokens) -> tuple[Matches, Callable[[], int]]:
        """Matches, and a call that fills them from the tokens as they then are.

        Once the call has given FULL, it must not be used again.
        """
        capacity, scratch = len(tokens.words), self._new_scratch()
        matches, arguments = self._prepare(tokens, tokens.offsets, capacity, scratch)
        return matches, bound(match_kernels.match, *arguments, _NO_PLACES)

    def _new_scratch(self) -> Arrays:
        lengths = self._longest + 1
        steps = np.empty(WALKS + lengths + 2, np.int32)
        sizes = lengths, (WALKS + 1) * lengths, 4 * WALKS
        cursors, hits, keys = (np.empty(size, np.int64) for size in sizes)
        return np.zeros(self._n_terms + 1, np.uint8), steps, cursors, hits, keys

    def _prepare(
        self, tokens: Tokens, offsets: np.ndarray, capacity: int, scratch: Arrays
    ) -> tuple[Matches, tuple[object, ...]]:
        # One block, larger than a piece's other arrays together, so glibc keeps all their pages.
        block = np.empty(5 * capacity, np.uint8)
        output = block[: 4 * capacity].view(np.int32), block[4 * capacity :], np.empty_like(offsets)
        known = self._trie, self.n_patterns, self._sets
        return Matches(*output), ((tokens.words, tokens.flags, offsets), *known, scratch, output)

    def _match(
        self, tokens: Tokens, offsets: np.ndarray, locate: bool
    ) -> tuple[Matches, np.ndarray]:
        try:
            scratch = self._spare_scratch.pop()
        except IndexError:
            scratch = self._new_scratch()
        capacity = 4 * (offsets.item(-1) - offsets.item(0)) + 8
        while True:
            found, arguments = self._prepare(tokens, offsets, capacity, scratch)
            places = np.empty((capacity, 3), np.int32) if locate else _NO_PLACES
            if (n_places := match_kernels.match(*arguments, places)) != FULL:
                break
            capacity *= 4
            scratch[0].fill(0)
        self._spare_scratch.append(scratch)
        count = found.offsets.item(-1)
        found.patterns, found.settings = found.patterns[:count], found.settings[:count]
        return found, places[:n_places]

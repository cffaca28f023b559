"""Clauses as flat arrays, each with the words that give its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from sentirule.insights.themes.meanings import WordTable
from sentirule.text.flags import SENTENCE_START
from sentirule.text.ragged import gather_ranges, join_offsets
from sentirule.vectors.sentences import unit_rows

_QUOTE_REACH = 3  # clauses on either side of a mention


@dataclass
class Clauses:
    """Clause `c` has the tokens from `offsets[c]` to `offsets[c + 1]`, and is in `reviews[c]`.

    A token has a row of `table` in `words`, `flags`, and its characters in `starts` and `ends`.
    """

    table: WordTable
    offsets: np.ndarray
    reviews: np.ndarray
    words: np.ndarray
    flags: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.reviews)

    @classmethod
    def concatenate(cls, parts: Sequence["Clauses"]) -> "Clauses":
        if len(parts) == 1:
            return parts[0]
        rows_before = np.cumsum([0, *(len(part.table.vectors) for part in parts)], dtype=np.int32)
        copied = ("reviews", "flags", "starts", "ends")
        return cls(
            table=WordTable.concatenate([part.table for part in parts]),
            offsets=join_offsets([part.offsets for part in parts]),
            words=np.concatenate([part.words + rows_before[n] for n, part in enumerate(parts)]),
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in copied},
        )

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Clauses by the words of the table."""
        ones = np.ones(len(self.words), np.float32), self.words, self.offsets.astype(np.int32)
        return sparse.csr_array(ones, (len(self), len(self.table.vectors)))

    @cached_property
    def substance(self) -> np.ndarray:
        """How much each clause says besides verdicts and narration. One noun is about 1."""
        table = self.table
        kinds = [
            table.substance * ~table.is_narration,
            table.substance * table.is_narration,
            table.is_negator,
        ]
        plain, narration, negators = (self.counts @ np.column_stack(kinds)).T
        return np.sqrt(plain + narration * (negators > 0))

    def directions(self, which: np.ndarray) -> np.ndarray:
        """The meanings of some clauses, as unit vectors."""
        return unit_rows(self.counts[which] @ self.table.vectors)

    def heaviest(self, which: np.ndarray) -> np.ndarray:
        """The token of the most substance in each of some clauses."""
        places, offsets = gather_ranges(self.offsets, which)
        return places[first_largest(self.table.substance[self.words[places]], offsets)]

    def spans(self, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where some clauses start and end, in the characters of their reviews."""
        return self.starts[self.offsets[which]], self.ends[self.offsets[which + 1] - 1]

    def quote(self, texts: pl.Series, clause: int, first: int, stop: int) -> str:
        """Some of a clause's tokens as they were written, on one line."""
        text: str = texts[int(self.reviews[clause])]
        return " ".join(text[self.starts[first] : self.ends[stop - 1]].split())

    def sentences(self, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same for their sentences, or for a part of one that is long."""
        firsts = np.flatnonzero(np.append(self.flags[self.offsets[:-1]] & SENTENCE_START, True))
        following = firsts.searchsorted(which, side="right")
        opening = np.maximum(firsts[following - 1], which - _QUOTE_REACH)
        closing = np.minimum(firsts[following] - 1, which + _QUOTE_REACH)
        return self.spans(opening)[0], self.spans(closing)[1]

    def holding(self, reviews: np.ndarray, characters: np.ndarray) -> np.ndarray:
        """The clause that holds each of some places, if the reviews are in order."""
        keys = self.reviews << 32 | self.starts[self.offsets[:-1]]
        after = keys.searchsorted(reviews << 32 | characters, side="right")
        return np.maximum(after - 1, self.reviews.searchsorted(reviews)).clip(max=len(self) - 1)


def first_largest(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The place of the largest value in each row of a ragged array with no empty row."""
    largest = np.maximum.reduceat(values, offsets[:-1]).repeat(np.diff(offsets))
    places = np.flatnonzero(values == largest)
    return places[places.searchsorted(offsets[:-1])]

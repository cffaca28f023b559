"""Mentions of aspects as flat arrays, and where a corpus's opinions lie among the tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentirule.reviews.semeval import Corpus, Opinion
from sentirule.text.tokens import Tokens

NO_CATEGORY = -1
CONFLICT = "conflict"  # the polarity of an opinion that goes both ways; never predicted


def review_runs(corpus: Corpus) -> np.ndarray:
    """An ascending number for each sentence, shared by neighbours of the same review."""
    return np.cumsum(np.diff(corpus.review_numbers(), prepend=0) != 0, dtype=np.int64)


class Mentions(NamedTuple):
    """Each lies in a sentence, from the token `first` up to `stop`. All are int64.

    Where `explicit` is 0 there is no target. The tokens are then the word that points to the
    category, or there are none, and the mention is about the whole sentence.
    """

    sentences: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    category: np.ndarray
    explicit: np.ndarray

    @classmethod
    def of_spans(cls, sentences: np.ndarray, first: np.ndarray, stop: np.ndarray) -> "Mentions":
        ones = np.ones(len(first), np.int64)
        return cls(
            sentences, first.astype(np.int64), stop.astype(np.int64), NO_CATEGORY * ones, ones
        )

    @classmethod
    def of_opinions(
        cls, tokens: Tokens, opinions: Sequence[tuple[int, Opinion]], categories: Sequence[str]
    ) -> "Mentions":
        """Opinions with their sentences' numbers. A target gets every token that it overlaps."""
        numbers = {name: number for number, name in enumerate(categories)}
        table = np.zeros((len(cls._fields), len(opinions)), np.int64)
        for at, (sentence, opinion) in enumerate(opinions):
            low, high = tokens.offsets[sentence : sentence + 2]
            start, end = opinion.span or (0, 0)
            first = low + tokens.ends[low:high].searchsorted(start, "right")
            stop = max(first, low + tokens.starts[low:high].searchsorted(end))
            category = numbers.get(opinion.category or "", NO_CATEGORY)
            table[:, at] = sentence, first, stop, category, first < stop
        return cls(*table)

    def take(self, rows: np.ndarray | slice) -> "Mentions":
        return Mentions(*(column[rows] for column in self))

    def merge(self, other: "Mentions") -> "Mentions":
        """Both, in the order of the text."""
        both = Mentions(*map(np.concatenate, zip(self, other, strict=True)))
        return both.take(np.lexsort((both.first, both.sentences)))

"""The rules that training may choose from: the corpus's own, and the given ones."""

from dataclasses import dataclass

import numpy as np

from sentirule.rules.corpus import Corpus
from sentirule.rules.counting import MAX_PHRASE, commonest, count_codes, frequent_phrases
from sentirule.rules.given import Given, Knowledge
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import AND, Patterns
from sentirule.text.ragged import join_offsets

_MOST_PHRASES = 500_000  # of each length
_MOST_CELLS = 8_000_000  # phrases of one length times classes
_MANY_TOKENS = 4_000_000  # with more, the rarest phrases cost much time and gain nothing
_FEW_ROWS, _MOST_BORROWERS = 15_000, 300


@dataclass
class Candidates:
    """Rules that may occur in the corpus, which `matcher` finds.

    `given_rows` has each one's row among the given rules, or -1. `unseen` lists the given rules
    that are not among them, which training never needs to look at.
    """

    patterns: Patterns
    matcher: Matcher
    given: Given
    given_rows: np.ndarray
    knowledge: Knowledge
    unseen: np.ndarray

    def __len__(self) -> int:
        return len(self.patterns)


def min_texts(n_rows: int) -> tuple[int, int]:
    """How many texts must hold a word, and a phrase, for it to be a rule."""
    return (1, 2) if n_rows < 2000 else (2, 2) if n_rows < 15_000 else (2, 3)


def gather_candidates(corpus: Corpus, n_classes: int, given: Given) -> Candidates:
    """The corpus must have been scanned with the given rules' scanner."""
    limit = min(_MOST_PHRASES, _MOST_CELLS // n_classes)
    word_texts, phrase_texts = min_texts(corpus.n_rows)
    phrase_texts += corpus.n_tokens > _MANY_TOKENS
    counts = count_codes(corpus.tokens(), len(corpus.vocabulary))
    words = np.flatnonzero(counts >= word_texts)
    words = words[commonest(counts[words], limit)]
    phrases = frequent_phrases(corpus.tokens(), counts, phrase_texts, limit)
    padded = np.vstack([np.pad(words[:, None], ((0, 0), (0, MAX_PHRASE - 1))), phrases])
    mined = Patterns.of_phrases([], padded)

    is_absent = counts == 0
    is_absent[AND] = False
    lacking = np.append(0, is_absent.take(given.patterns.codes).cumsum(dtype=np.int32))
    is_possible = np.diff(lacking.take(given.patterns.offsets)) == 0
    possible = np.flatnonzero(is_possible)
    others = given.patterns.take(possible)
    codes, offsets = (
        np.append(mined.codes, others.codes),
        join_offsets([mined.offsets, others.offsets]),
    )
    patterns = Patterns(corpus.vocabulary.words, codes, offsets)
    matcher = Matcher(patterns, corpus.vocabulary)
    given_rows = np.full(len(patterns), -1)
    given_rows[matcher.representatives[len(mined) :]] = possible
    knowledge = given.knowledge.take(given_rows)
    # Jargon and slips that repeat borrow a vector, which matters while they are still rare.
    is_new = (words >= 2 * len(given.scanner.vocabulary)) & (words & 1 == 0) & (counts[words] > 1)
    new = np.flatnonzero(is_new)[: _MOST_BORROWERS * (corpus.n_rows <= _FEW_ROWS)]
    lenders = given.knowledge.take(given.stand_ins(corpus.vocabulary.spell(words[new] >> 1)))
    knowledge.vector_rows[new] = lenders.vector_rows
    return Candidates(patterns, matcher, given, given_rows, knowledge, np.flatnonzero(~is_possible))

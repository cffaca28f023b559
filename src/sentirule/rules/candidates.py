"""The rules that training may choose from: the corpus's own, a word space's and a prior's."""

from dataclasses import dataclass

import numpy as np

from sentirule.rules.corpus import Corpus
from sentirule.rules.counting import MAX_PHRASE, frequent_phrases
from sentirule.rules.matcher import Matcher
from sentirule.rules.model import RuleModel
from sentirule.rules.patterns import Patterns, token_codes
from sentirule.rules.prior import leanings
from sentirule.vectors.shipped import people_words
from sentirule.vectors.space import WordVectors

NO_VECTOR = -1
# "Not good" is bad, but less so than "good" is good.
_NEGATED_VECTOR = -0.5
_MOST_PHRASES = 500_000  # of each length
_MOST_CELLS = 8_000_000  # phrases of one length times classes


@dataclass
class Candidates:
    """A row for each candidate. `matcher` finds them in the corpus's tokens.

    A word's vector is `vectors[vector_rows] * vector_signs`. `prior` holds a prior model's lean to
    positive and to neutral. `given` marks the rules that come from the space or the prior, and
    `expected` is the share of all texts that those are thought to match.
    """

    patterns: Patterns
    matcher: Matcher
    vectors: np.ndarray
    vector_rows: np.ndarray
    vector_signs: np.ndarray
    prior: np.ndarray
    prior_baseline: np.ndarray
    given: np.ndarray
    expected: np.ndarray

    def __len__(self) -> int:
        return len(self.patterns)


def min_texts(n_rows: int) -> tuple[int, int]:
    """How many texts must hold a word, and a phrase, for it to be a rule."""
    return (1, 2) if n_rows < 2000 else (2, 2) if n_rows < 15_000 else (2, 3)


def gather_candidates(
    corpus: Corpus, n_classes: int, space: WordVectors | None, prior: RuleModel | None
) -> Candidates:
    """The corpus's vocabulary must hold the words of the space and of the prior."""
    limit = min(_MOST_PHRASES, _MOST_CELLS // n_classes)
    word_texts, phrase_texts = min_texts(corpus.n_rows)
    counts = np.zeros(2 * len(corpus.vocabulary), np.int64)
    for tokens in corpus.tokens():
        counts += np.bincount(token_codes(tokens), minlength=len(counts))
    wanted = np.zeros(len(counts), bool)
    frequent = np.flatnonzero(counts >= word_texts)
    wanted[frequent[np.argsort(-counts[frequent], kind="stable")[:limit]]] = True

    space_row = np.full(len(counts), NO_VECTOR, np.int32)
    if space is not None:
        ids = corpus.vocabulary.ids(space.words)
        space_row[2 * ids] = np.arange(len(ids))
        if counts[1::2].any() or prior:
            space_row[2 * ids + 1] = np.arange(len(ids))
        space_row.reshape(-1, 2)[corpus.vocabulary.ids(people_words())] = NO_VECTOR
    words = np.flatnonzero(wanted | (space_row != NO_VECTOR))
    words = words[np.argsort(-counts[words], kind="stable")]
    phrases = frequent_phrases(corpus.tokens, corpus.n_tokens, phrase_texts, limit)
    codes = np.vstack([np.pad(words[:, None], ((0, 0), (0, MAX_PHRASE - 1))), phrases])
    used = np.zeros(len(corpus.vocabulary), bool)
    used[0] = used[codes >> 1] = True
    codes = (used.cumsum(dtype=np.int32) - 1)[codes >> 1] << 1 | codes & 1
    patterns = Patterns.of_phrases(corpus.vocabulary.spell(np.flatnonzero(used)), codes)
    if prior is not None:
        patterns = Patterns.concatenate([patterns, prior.table.patterns])

    rest = (0, len(patterns) - len(words))
    vector_rows = np.pad(space_row[words], rest, constant_values=NO_VECTOR)
    negated = np.pad(words & 1, rest) > 0
    given = vector_rows != NO_VECTOR
    candidates = Candidates(
        patterns,
        Matcher(patterns, corpus.vocabulary),
        np.empty((0, 0), np.float32) if space is None else space.vectors,
        vector_rows,
        np.where(negated, _NEGATED_VECTOR, 1).astype(np.float32),
        np.zeros((len(patterns), 2), np.float32),
        np.zeros(2),
        given,
        # Zipf's law, since a space lists its words from common to rare.
        given * np.where(negated, 1, 10) / (vector_rows + 20.0),
    )
    if prior is not None:
        _add_prior(candidates, prior)
    return candidates


def _add_prior(candidates: Candidates, prior: RuleModel) -> None:
    table = prior.table
    rows = candidates.matcher.representatives[len(candidates) - len(table) :]
    candidates.prior[rows] = leanings(table.weights, prior.classes)
    candidates.prior_baseline[:] = leanings(prior.baseline[None], prior.classes)[0]
    candidates.given[rows] = True
    candidates.expected[rows] = (table.counts.sum(axis=1) + 1) / (table.class_sizes.sum() + 100)

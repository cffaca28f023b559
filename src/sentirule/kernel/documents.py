"""Whole texts as features for the engine.

Words, phrases and word beginnings enter as sparse columns, and summed word vectors and an
encoder's vector as dense ones. A summary of the word lists' scores passes through the kernel.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, hstack

from sentirule.io.model_file import Parts, require
from sentirule.kernel.encoder import SentenceEncoder, unit_rows
from sentirule.kernel.weights import Features
from sentirule.lexicon.scorer import Scorer
from sentirule.rules.counting import MAX_PHRASE, frequent_phrases
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import Patterns, token_codes
from sentirule.text.buffers import Column, as_strings, split
from sentirule.text.flags import CONCEDED, NEGATED, SENTENCE_START
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.text.vocabulary import Vocabulary
from sentirule.vectors.space import WordVectors

SUMMARY_COLUMNS = 6
_BEGINNINGS = (4, 6)  # letters; they stand in for a stemmer in any language
_MOST_COLUMNS = 250_000  # of each kind
_ENCODED_CHARACTERS = 1 << 22  # at once, which bounds the sentence vectors in memory
# Each block's variance. The random features' is about 0.3, and moves with γ.
_TERM_SHARE, _BEGINNING_SHARE, _SPACE_SHARE, _ENCODER_SHARE = 0.5, 0.5, 0.25, 0.7


def _rows_of(tokens: Tokens, values: np.ndarray, columns: np.ndarray, width: int) -> Any:
    """A row for each text, to which each of its tokens adds a value. Entries may repeat."""
    index = np.int32 if len(values) < 2**31 else np.int64
    entries = values.astype(np.float32), columns.astype(index), tokens.offsets.astype(index)
    return csr_array(entries, (len(tokens), width))


def _weighted(matrix: Any, column_weights: np.ndarray) -> Any:
    """Rows of the weights of the columns present, scaled to length 1."""
    matrix.data = np.square(column_weights)[matrix.indices]
    lengths = np.sqrt(matrix @ np.ones(matrix.shape[1], np.float32))
    np.sqrt(matrix.data, out=matrix.data)
    matrix.data /= np.repeat(np.maximum(lengths, 1e-12), np.diff(matrix.indptr))
    return matrix


def _beginning_keys(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """The words that occur, and a hash of each of their beginnings."""
    present = np.flatnonzero(np.bincount(tokens.words, minlength=1))
    longest = max(_BEGINNINGS)
    letters = np.array(tokens.vocabulary.spell(present), f"U{longest}").view(np.uint32)
    factors = np.cumprod(np.full(longest, 0x9E3779B97F4A7C15, np.uint64))
    keys = np.cumsum(letters.reshape(-1, longest) * factors, axis=1)
    return present, keys[:, np.array(_BEGINNINGS) - 1].ravel()


def _beginnings(tokens: Tokens, known: np.ndarray) -> Any:
    """Texts by the sorted `known` hashes, the first of which stands for any unknown one."""
    present, keys = _beginning_keys(tokens)
    columns = np.searchsorted(known, keys, side="right").astype(np.int32) - 1
    columns *= known[columns] == keys
    entries = np.repeat(present, len(_BEGINNINGS)).astype(np.int32), columns
    shape = len(tokens.vocabulary), len(known)
    of_words = csr_array((np.ones(len(columns), np.float32), entries), shape)
    return _rows_of(tokens, np.ones(len(tokens.words)), tokens.words, shape[0]) @ of_words


def _summary(tokens: Tokens, values: np.ndarray) -> np.ndarray:
    """Balance overall, at the start and at the end; density of praise and of blame; length."""
    lengths, at = np.diff(tokens.offsets), np.flatnonzero(values)
    rows, values = np.searchsorted(tokens.offsets, at, side="right") - 1, values[at]
    places = (at - tokens.offsets[rows] + 0.5) / lengths[rows]

    def total(weights: np.ndarray) -> np.ndarray:
        return np.bincount(rows, weights, len(lengths))

    emphases = (np.full(len(at), 0.5), (1 - places) ** 3, places**3)
    balances = [total(values * e) / (total(np.abs(values) * e) + 1) for e in emphases]
    densities = [total(np.maximum(side, 0)) / (lengths + 10) for side in (values, -values)]
    return np.column_stack([*balances, *densities, np.log1p(lengths)])


def encode_documents(encoder: SentenceEncoder, scanner: Scanner, texts: Column) -> np.ndarray:
    """The mean direction of each text's sentences, which beats encoding whole paragraphs."""
    parts = []
    for piece in split(texts, _ENCODED_CHARACTERS):
        strings = as_strings(piece)
        sentences, rows = scanner.scan_known(piece, spans=True).split_at(SENTENCE_START)
        offsets = np.searchsorted(rows, np.arange(len(strings) + 1))
        starts = sentences.starts[sentences.offsets[:-1]].tolist()
        vectors = encoder.encode(
            [
                text[start:stop].strip()
                for text, (first, end) in zip(strings, pairwise(offsets), strict=True)
                if first < end
                for start, stop in pairwise([0, *starts[first + 1 : end], len(text)])
            ]
        )
        members = np.ones(len(rows), np.float32), np.arange(len(rows)), offsets
        parts.append(unit_rows(csr_array(members, (len(strings), len(rows))) @ vectors))
    return np.concatenate(parts)


def _keep_common(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """The columns in two rows or more, and their inverse document frequencies."""
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    kept = np.sort(np.argsort(-counts, kind="stable")[: MAX_PHRASE * _MOST_COLUMNS])
    kept = kept[counts[kept] >= 2]
    return kept, (np.log((1 + matrix.shape[0]) / (1 + counts[kept])) + 1).astype(np.float32)


def _gain(rows: np.ndarray, share: float) -> float:
    """The factor that gives a dense block its share of the variance."""
    return float(np.sqrt(share / max(rows.var(axis=0).sum(), 1e-4)))


@dataclass(eq=False)
class DocumentFeatures:
    """`vectors` has a row for each of `space_words`, whose first entry is the unknown word."""

    terms: Patterns
    term_weights: np.ndarray
    beginnings: np.ndarray
    beginning_weights: np.ndarray
    space_words: list[str]
    vectors: np.ndarray
    summary_gains: np.ndarray
    encoder_gain: float

    def __post_init__(self) -> None:
        self._words = Vocabulary(self.terms.words)
        self._matcher = Matcher(self.terms, self._words)
        self._space = Vocabulary(self.space_words)

    @classmethod
    def learn(
        cls, tokens: Tokens, scorer: Scorer, space: WordVectors | None, encoded: np.ndarray | None
    ) -> Self:
        """Choose and scale the columns. No label is used, so validation may follow."""
        words = np.flatnonzero(np.bincount(token_codes(tokens)) >= 2)
        phrases = frequent_phrases(lambda: [tokens], len(tokens.words), 2, _MOST_COLUMNS)
        codes = np.vstack([np.pad(words[:, None], ((0, 0), (0, MAX_PHRASE - 1))), phrases])
        terms = Patterns.of_phrases(tokens.vocabulary.words, codes)
        matches = Matcher(terms, tokens.vocabulary).match(tokens)
        kept_terms, term_weights = _keep_common(matches.to_sparse(len(terms)))
        beginnings = np.union1d(np.uint64(0), _beginning_keys(tokens)[1])
        kept, beginning_weights = _keep_common(_beginnings(tokens, beginnings))
        spreads = _summary(tokens, scorer.total(tokens)[1].values).std(axis=0)
        learned = cls(
            terms.take(kept_terms).compact(),
            term_weights,
            np.append(np.uint64(0), beginnings[kept]),
            np.append(np.float32(0), beginning_weights),
            ["", *(space.words if space else ())],
            np.pad(space.vectors, ((1, 0), (0, 0))) if space else np.zeros((1, 0), np.float32),
            (spreads > 1e-6) / np.maximum(spreads, 0.01),
            0.0 if encoded is None else _gain(encoded, _ENCODER_SHARE),
        )
        sample = tokens.take(np.arange(0, len(tokens), 1 + len(tokens) // 2000))
        learned.vectors *= _gain(learned._word_vectors(sample), _SPACE_SHARE)
        return learned

    def _word_vectors(self, tokens: Tokens) -> np.ndarray:
        ranks = tokens.in_vocabulary(self._space).words
        # Common words count for less. "Not good" is bad, but less so than "good" is good.
        strengths = np.log1p(np.arange(len(self.vectors), dtype=np.float32))[ranks]
        strengths[tokens.flags & NEGATED > 0] *= -0.5
        strengths[tokens.flags & CONCEDED > 0] *= 0.5
        bag = _rows_of(tokens, strengths, ranks, len(self.vectors))
        sums = bag @ self.vectors
        bag.data **= 2
        return sums / np.sqrt(bag @ np.ones(len(self.vectors), np.float32) + 1)[:, None]

    def transform(self, tokens: Tokens, values: np.ndarray, encoded: np.ndarray | None) -> Features:
        """`values` holds each token's value by the word lists."""
        matches = self._matcher.match(tokens.in_vocabulary(self._words))
        terms = _weighted(matches.to_sparse(len(self.terms)), self.term_weights)
        beginnings = _weighted(_beginnings(tokens, self.beginnings), self.beginning_weights)
        terms.data *= _TERM_SHARE**0.5
        beginnings.data *= _BEGINNING_SHARE**0.5
        dense = self._word_vectors(tokens)
        if encoded is not None:
            dense = np.hstack([dense, encoded * self.encoder_gain])
        summary = _summary(tokens, values) * self.summary_gains
        return Features(summary, dense, hstack([terms, beginnings], format="csr"))

    @property
    def sparse_width(self) -> int:
        return len(self.terms) + len(self.beginnings)

    def projected(self, directions: np.ndarray) -> Self:
        """With only these directions of the word space, which are all that a fitted model needs."""
        return replace(self, vectors=self.vectors @ directions)

    def to_parts(self) -> Parts:
        names = ("term_weights", "beginnings", "beginning_weights", "vectors", "summary_gains")
        parts = Parts({"encoder_gain": self.encoder_gain}, {n: getattr(self, n) for n in names})
        parts.add_child("terms", self.terms.to_parts())
        parts.add_strings("space_words", self.space_words)
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        terms, gain = Patterns.from_parts(parts.child("terms")), parts.settings["encoder_gain"]
        beginnings = parts.array("beginnings", np.uint64, None)
        space_words = parts.strings("space_words")
        require(beginnings[0] == 0 and space_words[0] == "" and 0 <= gain < 1e6, "bad features")
        require(len(set(space_words)) == len(space_words), "a word repeats")
        return cls(
            terms,
            parts.array("term_weights", np.float32, len(terms)),
            beginnings,
            parts.array("beginning_weights", np.float32, len(beginnings)),
            space_words,
            parts.array("vectors", np.float32, len(space_words), None),
            parts.array("summary_gains", np.float64, SUMMARY_COLUMNS),
            gain,
        )

"""Whole texts as features for the engine.

Words, phrases and word beginnings enter as sparse columns, and summed word vectors and an
encoder's vector as dense ones. What is known of a text without training, from the word lists, a
prior model and the encoder, passes through the kernel.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, hstack

from sentirule.kernel.encoder import SentenceEncoder
from sentirule.kernel.weights import Features
from sentirule.model_file import Parts, require
from sentirule.rules.blending import tones
from sentirule.rules.counting import MAX_PHRASE, frequent_phrases
from sentirule.rules.matcher import Matcher
from sentirule.rules.model import RuleModel
from sentirule.rules.patterns import Patterns, token_codes
from sentirule.scoring.folds import text_groups
from sentirule.scoring.privacy import LEAST_TEXTS, MOST_DIGITS, digit_counts, separate_texts
from sentirule.text.buffers import Column, as_strings, split
from sentirule.text.flags import CONCEDED, NEGATED, SENTENCE_START
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.text.vocabulary import Vocabulary
from sentirule.vectors.sentences import unit_rows
from sentirule.vectors.space import WordVectors

SUMMARY_COLUMNS = 8
_SUMMARY_SPREADS = np.array([1, 1, 1, 1, 1, 1, 2.5, 2.5])  # the prior and the encoder know most
_BEGINNINGS = (4, 6)  # letters; they stand in for a stemmer in any language
_MOST_COLUMNS = 250_000  # of each kind
_ENCODED_CHARACTERS = 1 << 22  # at once, which bounds the sentence vectors in memory
# Each block's variance. The random features' is about 0.3, and moves with γ.
_TERM_SHARE, _BEGINNING_SHARE, _SPACE_SHARE, _ENCODER_SHARE = 0.5, 0.5, 0.25, 0.7
# Model-written. A multilingual encoder carries their direction over to other languages.
_PRAISE_AND_BLAME = (
    ("It is excellent.", "It is terrible."),
    ("It is very good.", "It is very bad."),
    ("I recommend it.", "I do not recommend it."),
    ("I liked it a lot.", "I did not like it at all."),
    ("It is well done.", "It is badly done."),
    ("It is interesting.", "It is boring."),
    ("It is worth it.", "It is not worth it."),
    ("I am satisfied.", "I am disappointed."),
    ("It has no problems.", "It has many problems."),
    ("It is useful.", "It is useless."),
    ("The quality is high.", "The quality is poor."),
    ("It is better than I expected.", "It is worse than I expected."),
)


class Documents(NamedTuple):
    """Texts as they were read: by the scanner, the word lists, a prior model and an encoder."""

    tokens: Tokens
    values: np.ndarray  # one for each token
    polarities: np.ndarray  # one for each text
    encoded: np.ndarray  # (texts, dimensions), with no dimensions if there is no encoder


def _rows_of(tokens: Tokens, values: np.ndarray, columns: np.ndarray, width: int) -> csr_array:
    """A row for each text, to which each of its tokens adds a value. Entries may repeat."""
    index = np.int32 if len(values) < 2**31 else np.int64
    entries = values.astype(np.float32), columns.astype(index), tokens.offsets.astype(index)
    return csr_array(entries, (len(tokens), width))


def _weighted(matrix: csr_array, column_weights: np.ndarray) -> csr_array:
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


def _beginnings(tokens: Tokens, known: np.ndarray) -> csr_array:
    """Texts by the sorted `known` hashes, the first of which stands for any unknown one."""
    present, keys = _beginning_keys(tokens)
    columns = np.searchsorted(known, keys, side="right").astype(np.int32) - 1
    columns *= known[columns] == keys
    entries = np.repeat(present, len(_BEGINNINGS)).astype(np.int32), columns
    shape = len(tokens.vocabulary), len(known)
    of_words = csr_array((np.ones(len(columns), np.float32), entries), shape)
    return _rows_of(tokens, np.ones(len(tokens.words)), tokens.words, shape[0]) @ of_words


def _summary(documents: Documents, encoder_axis: np.ndarray) -> np.ndarray:
    """Balance (overall, start, end), density of each sign, length, and two models' polarities."""
    tokens, values = documents.tokens, documents.values
    lengths, at = np.diff(tokens.offsets), np.flatnonzero(values)
    rows, values = np.searchsorted(tokens.offsets, at, side="right") - 1, values[at]
    places = (at - tokens.offsets[rows] + 0.5) / lengths[rows]

    def total(weights: np.ndarray) -> np.ndarray:
        return np.bincount(rows, weights, len(lengths))

    emphases = (np.full(len(at), 0.5), (1 - places) ** 3, places**3)
    balances = [total(values * e) / (total(np.abs(values) * e) + 1) for e in emphases]
    densities = [total(np.maximum(side, 0)) / (lengths + 10) for side in (values, -values)]
    of_models = documents.polarities, documents.encoded @ encoder_axis
    return np.column_stack([*balances, *densities, np.log1p(lengths), *of_models])


def prior_polarities(prior: RuleModel | None, texts: Column) -> np.ndarray:
    """How far a prior model puts each text above neutral; zeros if there is none."""
    if prior is None:
        return np.zeros(len(texts))
    return tones(prior.judge(texts).scores, prior.classes)[:, 0]


def sentiment_axis(encoder: SentenceEncoder | None) -> np.ndarray:
    """The direction from blame to praise, which a few hundred labels would find only roughly."""
    if encoder is None:
        return np.zeros(0, np.float32)
    praise, blame = map(encoder.encode, zip(*_PRAISE_AND_BLAME, strict=True))
    return unit_rows((praise - blame).mean(axis=0))


def encode_documents(
    encoder: SentenceEncoder | None, scanner: Scanner, texts: Column
) -> np.ndarray:
    """The mean direction of each text's sentences, which beats encoding whole paragraphs."""
    if encoder is None:
        return np.zeros((len(texts), 0), np.float32)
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


def _keep_common(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The columns in two rows or more, and their inverse document frequencies."""
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    kept = np.sort(np.argsort(-counts, kind="stable")[: MAX_PHRASE * _MOST_COLUMNS])
    kept = kept[counts[kept] >= LEAST_TEXTS]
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
    encoder_axis: np.ndarray

    def __post_init__(self) -> None:
        self._words = Vocabulary(self.terms.words)
        self._matcher = Matcher(self.terms, self._words)
        self._space = Vocabulary(self.space_words)

    @classmethod
    def learn(
        cls, documents: Documents, space: WordVectors | None, encoder_axis: np.ndarray
    ) -> Self:
        """Choose and scale the columns. No label is used, so validation may follow."""
        tokens, encoded = documents.tokens, documents.encoded
        # Columns need two texts and few digits, so that the model holds nothing private.
        tokens = tokens.take(np.flatnonzero(separate_texts(text_groups(tokens))))
        digits = digit_counts(tokens.vocabulary)
        words = np.flatnonzero((counts := np.bincount(token_codes(tokens))) >= 2)
        phrases = frequent_phrases([tokens], counts, 2, _MOST_COLUMNS)
        codes = np.vstack([np.pad(words[:, None], ((0, 0), (0, MAX_PHRASE - 1))), phrases])
        terms = Patterns.of_phrases(tokens.vocabulary.words, codes)
        terms = terms.take(np.flatnonzero(terms.total(digits) <= MOST_DIGITS))
        matches = Matcher(terms, tokens.vocabulary).match(tokens)
        kept_terms, term_weights = _keep_common(matches.to_sparse(len(terms)))
        worded = tokens.keep((digits <= MOST_DIGITS)[tokens.words])
        beginnings = np.union1d(np.uint64(0), _beginning_keys(worded)[1])
        kept, beginning_weights = _keep_common(_beginnings(worded, beginnings))
        spreads = _summary(documents, encoder_axis).std(axis=0)
        learned = cls(
            terms.take(kept_terms).compact(),
            term_weights,
            np.append(np.uint64(0), beginnings[kept]),
            np.append(np.float32(0), beginning_weights),
            ["", *(space.words if space else ())],
            np.pad(space.vectors, ((1, 0), (0, 0))) if space else np.zeros((1, 0), np.float32),
            _SUMMARY_SPREADS * (spreads > 1e-6) / np.maximum(spreads, 0.01),
            _gain(encoded, _ENCODER_SHARE),
            encoder_axis,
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

    def transform(self, documents: Documents) -> Features:
        tokens = documents.tokens
        matches = self._matcher.match(tokens.in_vocabulary(self._words))
        terms = _weighted(matches.to_sparse(len(self.terms)), self.term_weights)
        beginnings = _weighted(_beginnings(tokens, self.beginnings), self.beginning_weights)
        terms.data *= _TERM_SHARE**0.5
        beginnings.data *= _BEGINNING_SHARE**0.5
        dense = np.hstack([self._word_vectors(tokens), documents.encoded * self.encoder_gain])
        summary = _summary(documents, self.encoder_axis) * self.summary_gains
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
        parts.arrays["encoder_axis"] = self.encoder_axis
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
            parts.array("encoder_axis", np.float32, None),
        )

"""What an aspect model knows of its language before it sees any aspect label."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sentirule.lexicon.scorer import Scorer, Settings
from sentirule.lexicon.word_lists import WordLists
from sentirule.model_file import Parts, require
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import AND, Patterns
from sentirule.text.language import Language
from sentirule.text.tokens import Tokens

LEXICON, RULES = SIGNALS = range(2)
_SETTINGS = Settings(positive_bias=1, negative_bias=1, question_penalty=0.25, verb_penalty=0.4)


def _spread(first: np.ndarray, lengths: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """Share each phrase's value among its tokens."""
    shares, totals = values / lengths, np.zeros(size)
    while len(first):
        totals += np.bincount(first, shares, size)
        longer = np.flatnonzero(lengths > 1)
        first, lengths, shares = first[longer] + 1, lengths[longer] - 1, shares[longer]
    return totals


class Vectors(NamedTuple):
    """An encoder's float32 rows for the sentences of a passage, and for its tokens."""

    sentences: np.ndarray
    tokens: np.ndarray


@dataclass(slots=True)
class Passage:
    """Sentences, as the texts of `tokens`, with the review (int64, ascending) that each is from.

    `signals` (float32; tokens, SIGNALS) holds each token's signed lexicon value and rule weight.
    `word_classes` (uint8) and `roles` (uint8) hold its word's class and its bits of `text.flags`.
    """

    tokens: Tokens
    reviews: np.ndarray
    signals: np.ndarray
    word_classes: np.ndarray
    roles: np.ndarray
    vectors: Vectors | None = None

    def sentences_of(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.tokens.offsets, places, side="right") - 1


@dataclass(eq=False)
class Background:
    """The defaults know nothing, which is how a language without built-in data starts.

    `phrases` are rules learned from rated reviews, with one signed weight each. Words that are
    used alike share a class, which does the work of a part of speech; `word_classes[i]` (uint8) is
    that of `words[i]`, and 0 stands for none. `usage[i]` (int8) says the same in a few numbers.
    Only training reads it, so only the built-in models carry it.
    """

    language: Language
    words: list[str] = field(default_factory=list)
    word_classes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))
    usage: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.int8))
    word_lists: WordLists = field(default_factory=WordLists)
    phrases: Patterns = field(default_factory=lambda: Patterns.of_terms([]))
    phrase_weights: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float16))

    def __post_init__(self) -> None:
        known = [*self.phrases.words, *self.words]  # in this order, new words move no id
        self._scorer = Scorer(self.word_lists, self.language, words=known)
        self.scanner = self._scorer.scanner
        vocabulary = self.scanner.vocabulary
        self._matcher = Matcher(self.phrases, vocabulary)
        self._roles = self.scanner.roles_of(np.arange(len(vocabulary))).astype(np.uint8)
        self.word_ids = vocabulary.ids(self.words)
        self._word_classes = np.zeros(len(vocabulary), np.uint8)
        self._word_classes[self.word_ids] = self.word_classes
        self._weights = self.phrase_weights.astype(np.float32)

    def with_words(self, words: list[str]) -> "Background":
        """The same, with a scanner that knows these words too."""
        word_classes = np.append(self.word_classes, np.zeros(len(words), np.uint8))
        usage = np.pad(self.usage, ((0, len(words)), (0, 0)))
        return replace(self, words=self.words + words, word_classes=word_classes, usage=usage)

    def read(self, sentences: Tokens, reviews: np.ndarray) -> Passage:
        """The tokens must have the ids of `scanner`."""
        size = len(sentences.words)
        signals = np.empty((size, len(SIGNALS)), np.float32)
        valued = self._scorer.value_tokens(sentences, _SETTINGS)
        first = np.flatnonzero(valued.values)
        lengths = self._scorer.lengths[valued.entries[first]]
        signals[:, LEXICON] = _spread(first, lengths, valued.values[first], size)
        phrase, first, last = self._matcher.locate(sentences)[1].T
        signals[:, RULES] = _spread(first, last + 1 - first, self._weights[phrase], size)
        word_classes, roles = (
            self._word_classes.take(sentences.words),
            self._roles.take(sentences.words),
        )
        return Passage(sentences, reviews.astype(np.int64), signals, word_classes, roles)

    def to_parts(self) -> Parts:
        parts = Parts({}, {"usage": self.usage, "phrase_weights": self.phrase_weights})
        parts.arrays["kinds"] = self.word_classes
        parts.add_strings("words", self.words)
        for name in ("language", "word_lists", "phrases"):
            parts.add_child(name, getattr(self, name).to_parts())
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> "Background":
        words, phrases = parts.strings("words"), Patterns.from_parts(parts.child("phrases"))
        require((phrases.codes != AND).all(), "a phrase has several terms")
        return cls(
            Language.from_parts(parts.child("language")),
            words,
            parts.array("kinds", np.uint8, len(words)),
            parts.array("usage", np.int8, len(words), None),
            WordLists.from_parts(parts.child("word_lists")),
            phrases,
            parts.array("phrase_weights", np.float16, len(phrases)),
        )

"""What the sentence space says of a word's polarity, given that of the words around it."""

from dataclasses import dataclass

import numpy as np

from sentirule.rules.patterns import Patterns
from sentirule.vectors.sentences import SentenceSpace, unit_rows

HALF_TRUSTED_TEXTS = 20  # a word in this many texts owes half as much to the space as a new one
PULL = 0.3  # how far even a common word moves towards what the space expects of it


def single_words(patterns: Patterns) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The rules that are one word, those words, and whether each is negated."""
    rules = np.flatnonzero(patterns.lengths() == 1)
    codes = patterns.codes[patterns.offsets[rules]]
    return rules, [patterns.words[code >> 1] for code in codes.tolist()], codes & 1 > 0


def direction(vectors: np.ndarray, polarities: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The linear function of unit vectors that comes closest to their polarities."""
    weighted = vectors.T * trust
    return np.linalg.solve(weighted @ vectors + np.eye(len(weighted)), weighted @ polarities)


def _trust(texts: np.ndarray) -> np.ndarray:
    return texts / (texts + HALF_TRUSTED_TEXTS)


@dataclass
class WordVectors:
    """The vectors of the rules that are one word."""

    space: SentenceSpace
    patterns: Patterns
    listed: np.ndarray

    def __post_init__(self) -> None:
        self.rules, words, self.negated = single_words(self.patterns)
        self.vectors = self.of(words)

    def of(self, words: list[str]) -> np.ndarray:
        return unit_rows(self.space.lookup(words))

    def direction(self, polarities: np.ndarray, texts: np.ndarray, negated: bool) -> np.ndarray:
        """Fitted on the plain or the negated words that are listed or that many texts hold."""
        own = self.negated == negated
        rules = self.rules[own]
        trust = np.maximum(_trust(texts[rules]), 0.5 * self.listed[rules])
        return direction(self.vectors[own], polarities[rules], trust)

    def smooth(self, polarities: np.ndarray, texts: np.ndarray) -> np.ndarray:
        """Every rule's polarity, with each word's moved towards that of its neighbours."""
        smoothed = polarities.copy()
        for negated in (False, True):
            own = self.negated == negated
            rules = self.rules[own]
            expected = self.vectors[own] @ self.direction(polarities, texts, negated)
            trust, known = _trust(texts[rules]), self.vectors[own].any(axis=1)
            new = (1 - trust) * ~self.listed[rules]
            smoothed[rules] += new * expected + PULL * trust * known * (
                expected - polarities[rules]
            )
        return smoothed

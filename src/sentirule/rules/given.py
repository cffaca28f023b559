"""The rules that training starts with: the words of a space, and the rules of a prior model."""

from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np

from sentirule.languages import read_words
from sentirule.lexicon.word_lists import WordLists, shipped_word_lists, spell
from sentirule.rules.blending import tones
from sentirule.rules.matcher import Matcher
from sentirule.rules.model import RuleModel
from sentirule.rules.patterns import Patterns
from sentirule.text.language import get_language
from sentirule.text.scanner import Scanner
from sentirule.vectors.sentences import SentenceSpace, sentence_space
from sentirule.vectors.space import WordVectors

NO_VECTOR = -1
_NEGATED_POLARITY = -0.5  # "not good" is bad, but less so than "good" is good
_NEGATED_WORDS = 20_000  # rarer words are seldom negated, unless they hold an opinion
_NEGATED_SHARE = 0.1  # of a word's uses


@dataclass
class Knowledge:
    """What is known of each of some rules before training."""

    vector_rows: np.ndarray  # its word's row in the space, or NO_VECTOR
    is_negated: np.ndarray
    polarities: np.ndarray  # its word's, in the word lists
    prior: np.ndarray  # a prior model's `tones`
    expected: np.ndarray  # the share of texts that it is thought to match; 0 if it is not given

    @classmethod
    def blank(cls, size: int) -> "Knowledge":
        polarities, expected = np.zeros((2, size), np.float32)
        rows, prior = np.full(size, NO_VECTOR, np.int32), np.zeros((size, 2), np.float32)
        return cls(rows, np.zeros(size, bool), polarities, prior, expected)

    @property
    def meaning_rows(self) -> np.ndarray:
        """A negated opinion word loses its vector, but "no refund" is still about refunds."""
        return np.where(self.is_negated & (self.polarities != 0), NO_VECTOR, self.vector_rows)

    def then(self, other: "Knowledge") -> "Knowledge":
        pairs = ((getattr(self, f.name), getattr(other, f.name)) for f in fields(self))
        return Knowledge(*map(np.concatenate, pairs))

    def take(self, rules: np.ndarray) -> "Knowledge":
        return Knowledge(*(getattr(self, f.name).take(rules, axis=0) for f in fields(self)))


@dataclass
class Given:
    """`patterns` use the ids of `scanner`. `knowledge` has one more row, for any other rule."""

    scanner: Scanner
    patterns: Patterns
    knowledge: Knowledge
    vectors: np.ndarray
    prior_baseline: np.ndarray | None
    space: SentenceSpace | WordVectors | None

    def stand_ins(self, words: list[str]) -> np.ndarray:
        """For words that the space lacks, the rule of one that it has, or -1: "atm" for "atms"."""
        found = np.full(len(words), -1)
        if words and isinstance(self.space, SentenceSpace):
            for place, rows in enumerate(self.space.speller.stand_in_rows(words)):
                if rows:  # the last part of a compound is the one that says what it is
                    found[place] = self._rules_of_rows[rows[-1]]
        return found

    @cached_property
    def _rules_of_rows(self) -> np.ndarray:
        rules, known = np.full(len(self.vectors), -1), self.knowledge
        plain = np.flatnonzero((known.vector_rows != NO_VECTOR) & ~known.is_negated)
        rules[known.vector_rows[plain]] = plain
        return rules


@lru_cache(maxsize=4)
def shipped_rules(code: str, extend: bool, prior: RuleModel | None) -> Given:
    """They are kept, since gathering them takes longer than a small fit."""
    space = sentence_space(code) if extend else None
    return given_rules(Scanner(prior.language if prior else get_language(code)), space, prior)


def given_rules(
    scanner: Scanner, space: SentenceSpace | WordVectors | None, prior: RuleModel | None
) -> Given:
    """Their words are added to the scanner's vocabulary."""
    code, vocabulary = scanner.language.code, scanner.vocabulary
    words = space.words if space else []
    ids, listed = vocabulary.add(words), (shipped_word_lists(code) or WordLists()).polarities
    polarities = np.array([listed.get(word, 0) for word in words], np.float32)
    # What a space associates with a group of people is prejudice.
    people = vocabulary.ids(spell(read_words(code, "people.txt"), scanner.language))
    plain = np.flatnonzero(~np.isin(ids, people))
    negated = plain[(plain < _NEGATED_WORDS) | (polarities[plain] != 0)]
    rows = np.append(plain, negated if scanner.language.negation_scope else negated[:0])
    is_negated = np.arange(len(rows)) >= len(plain)
    codes, lengths = 2 * ids[rows] + is_negated, np.ones(len(rows), np.int64)
    if prior:
        own = prior.table.patterns
        codes = np.append(codes, own.recoded(vocabulary.add(own.words)))
        lengths = np.append(lengths, own.lengths())
    patterns = Patterns(vocabulary.words, codes.astype(np.int32), np.append(0, lengths.cumsum()))

    known, part = Knowledge.blank(len(patterns) + 1), slice(len(rows))
    vectors = space.vectors if space else np.zeros((0, 0), np.float32)
    known.vector_rows[part], known.is_negated[part] = rows, is_negated
    known.polarities[part] = polarities[rows] * np.where(is_negated, _NEGATED_POLARITY, 1)
    # Zipf's law, since a space lists its words from common to rare.
    known.expected[part] = np.where(is_negated, _NEGATED_SHARE, 1) * 10 / (rows + 20)
    if prior is None:
        return Given(scanner, patterns, known, vectors, None, space)

    table, firsts = prior.table, Matcher(patterns, vocabulary).representatives
    own_rows = firsts[len(rows) :][::-1]  # of a rule that is listed twice, the first counts
    known.prior[own_rows] = tones(table.weights, prior.classes)[::-1]
    shares = (table.counts.sum(axis=1) + 1) / (table.class_sizes.sum() + 100)
    known.expected[own_rows] = shares[::-1]
    distinct = np.flatnonzero(firsts == np.arange(len(firsts)))
    baseline = tones(prior.baseline[None], prior.classes)[0]
    return Given(
        scanner,
        patterns.take(distinct),
        known.take(np.append(distinct, -1)),
        vectors,
        baseline,
        space,
    )

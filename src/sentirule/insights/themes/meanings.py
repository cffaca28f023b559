"""What each word adds to the meaning of a clause, and which words add nothing to act on."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy import sparse

from sentirule.insights.terms.wording import entries
from sentirule.insights.themes.cutting import cut_into_clauses, pair_characters
from sentirule.insights.themes.usage import Usage, find_requests, listed_words
from sentirule.languages import default_language, read_toml
from sentirule.lexicon.word_lists import WordLists, shipped_word_lists
from sentirule.text.flags import NEGATOR, OPENS_CLAUSE
from sentirule.text.scanner import Scanner
from sentirule.text.stemming import stop_words
from sentirule.text.tokens import Tokens
from sentirule.vectors.sentences import DIMENSIONS, sentence_space, unit_rows

# How much of its vector a word of each sort keeps.
_VERDICT, _VAGUE, _STOP, _NUMBER, _NAME, _SUBJECT = 0.2, 0.5, 0.45, 0.3, 0.15, 0.35
# A word begins to count as a listed one at the first cosine, and does so fully at the second.
_LIKE_A_VERDICT, _LIKE_A_LISTED_WORD = (0.6, 0.85), (0.7, 0.88)
_LIKE_A_FIRST_NAME, _NEAR_A_FIRST_NAME, _SAME_WORD = 0.5, 0.33, 0.8
# Shares of all tokens. "Room" in a hotel's file would otherwise outweigh "small" and "dirty".
COMMON_SHARE, _MOST_DAMPED_SHARE = 0.005, 0.025
_STAFF_LENGTH = 1.4  # of the direction that words for staff are averaged with
_MARKER = "("  # begins a token that the scanner adds for a construction
_MEASURE_LENGTH = 0.85  # the encoder makes little of "small", but here it is the fault
_OPPOSITION, _ON_ONE_SIDE = 0.7, 0.25  # cosines, along the line between two opposites
_UNKNOWN_LENGTH = 0.8  # a little under that of a known noun
_ROOT_LETTERS = 5  # of a word in a language that has no table
_SAID_BY_ALL = 0.0003, 0.002  # shares of all tokens
# A very short word in an alphabet, or any with Japanese hiragana, which spells the endings.
_LIKE_GRAMMAR = re.compile("[^\u2e80-\ud7ff]{1,3}|.*[\u3040-\u309f].*")


@dataclass
class WordTable:
    """A row for each word; row 0 means nothing.

    `emptiness` is 1 for a word that cannot carry a theme, such as "awful", and `substance` is the
    squared length of what is left of the vector without it.
    """

    spellings: np.ndarray
    vectors: np.ndarray
    emptiness: np.ndarray
    substance: np.ndarray
    is_common: np.ndarray
    is_thing: np.ndarray
    is_verdict: np.ndarray
    is_narration: np.ndarray
    polarity: np.ndarray  # from the language's list of opinion words
    is_measure: np.ndarray  # one of a pair of opposites, such as "big" and "small"
    is_stop: np.ndarray
    is_negator: np.ndarray
    is_opener: np.ndarray
    is_first_person: np.ndarray
    may_be_name: np.ndarray

    @cached_property
    def is_opinion(self) -> np.ndarray:
        return (self.polarity != 0) | self.is_measure

    def opinions(self, counts: sparse.csr_array) -> np.ndarray:
        """What some clauses say is wrong or right, such as "late", as unit vectors or zeros."""
        rows = np.flatnonzero(self.is_opinion & (self.emptiness < 0.5))
        return unit_rows(counts[:, rows] @ self.vectors[rows])

    @classmethod
    def concatenate(cls, tables: list["WordTable"]) -> "WordTable":
        return cls(*(np.concatenate([getattr(t, f.name) for t in tables]) for f in fields(cls)))


class Sentences(NamedTuple):
    """Texts or their clauses: each one's text, its unit vector, the same for its opinion words
    alone, and whether it has a negation."""

    texts: np.ndarray
    directions: np.ndarray
    opinions: np.ndarray
    is_negated: np.ndarray


@cache
def _listed_directions(language: str, field: str) -> np.ndarray:
    """The default language's list serves all, since they share one space."""
    spaces = {code: sentence_space(code) for code in (language, default_language())}
    found = [s.lookup(sorted(listed_words(code, field))) for code, s in spaces.items() if s]
    return unit_rows(np.concatenate(found))


@cache
def _random_directions() -> np.ndarray:
    return unit_rows(np.random.default_rng(0).standard_normal((1024, DIMENSIONS), np.float32))


def _own_directions(words: list[str]) -> np.ndarray:
    """A direction that each word shares with no other, so that jargon can still make a theme."""
    bank, hashes = _random_directions(), np.array([crc32(w.encode()) for w in words], np.int64)
    return unit_rows(np.sum([bank[(hashes >> bits) % len(bank)] for bits in (0, 10, 20)], axis=0))


def _nearest(directions: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (others @ directions.T).max(axis=0, initial=0)


def _ramp(values: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    return np.interp(values, ends, (0, 1))


class Meanings:
    """The words of one language, weighed for one file, whose texts are `tokens`."""

    def __init__(
        self,
        language: str,
        scanner: Scanner,
        tokens: Tokens,
        is_pleased: np.ndarray,
        group_names: list[str],
    ) -> None:
        self.language, self.scanner = language, scanner
        self.space = sentence_space(language)
        named = {word for name in scanner.scan(group_names).word_lists() for word in name}
        self.usage = Usage.of(self.as_words(tokens), is_pleased, language, named)

    def as_words(self, tokens: Tokens) -> Tokens:
        return tokens if self.space else pair_characters(tokens)

    def cut(self, tokens: Tokens) -> tuple[Tokens, np.ndarray]:
        joiners = tokens.vocabulary.ids(listed_words(self.language, "joiners"))
        return cut_into_clauses(tokens, joiners[joiners > 0])

    def words_of(self, tokens: Tokens) -> list[str]:
        tokens = self.as_words(tokens)
        return tokens.vocabulary.spell(np.flatnonzero(np.bincount(tokens.words, minlength=1)))

    def read(self, texts: list[str], by_clause: bool) -> Sentences:
        tokens, rows = self.scanner.scan(texts, spans=True), np.arange(len(texts))
        if by_clause:
            tokens, rows = self.cut(tokens)
        as_words = self.as_words(tokens)
        used, words = np.unique(np.append(0, as_words.words), return_inverse=True)
        table, words = self.table(as_words.vocabulary.spell(used)), words[1:]
        words[find_requests(tokens, self.language)] = 0
        ones = np.ones(len(words), np.float32), words, tokens.offsets
        counts = sparse.csr_array(ones, (len(rows), len(used)))
        directions, is_negated = unit_rows(counts @ table.vectors), counts @ table.is_negator > 0
        return Sentences(rows, directions, table.opinions(counts), is_negated)

    def table(self, words: list[str]) -> WordTable:
        def among(listed: Container[str]) -> np.ndarray:
            return np.array([word in listed for word in words], np.bool_)

        words = [word if word[:1] != _MARKER else "" for word in words]
        usage, language = self.usage, self.language
        polarities = (shipped_word_lists(language) or WordLists()).polarities
        is_word = np.array([any(map(str.isalpha, word)) for word in words], np.bool_)
        roles = self.scanner.roles_of(self.scanner.vocabulary.ids(words))
        is_stop = among(stop_words(language)) | (roles & (NEGATOR | OPENS_CLAUSE) > 0)
        is_name, is_thing = among(usage.brands), among(usage.things)
        may_be_name = among(usage.capitalised) | np.array([_is_code(w) for w in words], np.bool_)
        verdict = vague = subject = narration = np.zeros(len(words))
        is_measure = np.zeros(len(words), np.bool_)
        if self.space:
            vectors = self.space.lookup(words)
            directions, is_unknown = unit_rows(vectors), ~vectors.any(axis=1) & is_word
            verdict, vague, narration, first_name = (
                _nearest(directions, _listed_directions(language, field))
                for field in ("verdicts", "vague", "narration", "first_names")
            )
            subject = _nearest(directions, unit_rows(self.space.lookup(usage.subjects)))
            verdict = _ramp(verdict, _LIKE_A_VERDICT)
            vague, subject = _ramp(vague, _LIKE_A_LISTED_WORD), _ramp(subject, _LIKE_A_LISTED_WORD)
            is_name |= (first_name > _LIKE_A_FIRST_NAME) & ~is_thing & ~is_stop
            is_like_name = (first_name > _NEAR_A_FIRST_NAME) | among(
                listed_words(language, "word_names")
            )
            may_be_name |= is_like_name & ~among(usage.lower_case)
            is_listed = among(self.space.speller.rows) | np.array(["_" in w for w in words], bool)
            may_be_name |= is_word & ~is_listed & ~is_thing
            is_same = directions @ unit_rows(self.space.lookup(usage.shares)).T > _SAME_WORD
            shares = is_same @ np.array(list(usage.shares.values())) * ~is_stop
            _join_staff(vectors, directions, language)
            is_measure = _part_opposites(vectors, directions)
            unknown = [words[at] for at in np.flatnonzero(is_unknown)]
            vectors[is_unknown] = _UNKNOWN_LENGTH * _own_directions(unknown)
        else:
            roots, of_root = (
                [word[:_ROOT_LETTERS] for word in words],
                defaultdict[str, float](float),
            )
            for word, share in usage.shares.items():
                of_root[word[:_ROOT_LETTERS]] += share
            vectors = _own_directions(roots) * is_word[:, None]
            shares = np.array([of_root[root] for root in roots])
            # With no lists, what the pleased and the displeased both often say is the best guess.
            vague = _ramp(shares, _SAID_BY_ALL)
            is_stop |= np.array([bool(_LIKE_GRAMMAR.fullmatch(word)) for word in words], np.bool_)
        sorts = [
            (verdict, _VERDICT),
            (vague, _VAGUE),
            (subject, _SUBJECT),
            (is_stop, _STOP),
            (~is_word, _NUMBER),
            (is_name, _NAME),
        ]
        emptiness = np.max([share for share, _ in sorts], axis=0).astype(np.float32)
        substance = np.einsum("ij,ij->i", vectors, vectors) * (1 - emptiness) ** 2
        weights = np.min([1 - share * (1 - kept) for share, kept in sorts], axis=0)
        weights *= np.sqrt(COMMON_SHARE / shares.clip(COMMON_SHARE, _MOST_DAMPED_SHARE))
        vectors *= weights.astype(np.float32)[:, None]
        return WordTable(
            np.array(words, object),
            vectors,
            emptiness,
            substance,
            is_common=shares > COMMON_SHARE,
            is_thing=is_thing,
            is_verdict=verdict > 0.5,
            is_narration=narration > _SAME_WORD,
            polarity=np.array([polarities.get(word, 0) for word in words], np.float32),
            is_measure=is_measure,
            is_stop=is_stop,
            is_negator=roles & NEGATOR > 0,
            is_opener=among(listed_words(language, "openers") | {""})
            | (is_stop & (not self.space)),
            is_first_person=among(listed_words(language, "first_person")),
            may_be_name=may_be_name | is_name,
        )


def _join_staff(vectors: np.ndarray, directions: np.ndarray, language: str) -> None:
    staff = _listed_directions(language, "staff")
    rows = _nearest(directions, staff) > _LIKE_A_LISTED_WORD[0]
    vectors[rows] = (vectors[rows] + _STAFF_LENGTH * unit_rows(staff.sum(axis=0))) / 2


@cache
def _opposites() -> list[tuple[np.ndarray, np.ndarray]]:
    """For each pair, the directions of its words, and the direction from one side to the other."""
    space, pairs = sentence_space(default_language()), []
    assert space is not None
    for sides in read_toml(default_language(), "topics.toml")["themes"]["opposites"]:
        one, other = (unit_rows(space.lookup(entries(side))) for side in sides)
        pairs.append((np.vstack([one, other]), unit_rows(one.mean(axis=0) - other.mean(axis=0))))
    return pairs


def _part_opposites(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Turn words such as "big" and "small" away from each other, and tell which those are."""
    is_measure = np.zeros(len(vectors), np.bool_)
    for listed, axis in _opposites():
        rows = np.flatnonzero(_nearest(directions, listed) > _LIKE_A_LISTED_WORD[0])
        rows = rows[np.abs(directions[rows] @ axis) > _ON_ONE_SIDE]  # and so not "size"
        turned = directions[rows] + _OPPOSITION * np.sign(directions[rows] @ axis)[:, None] * axis
        vectors[rows] = _MEASURE_LENGTH * unit_rows(turned)
        is_measure[rows] = True
    return is_measure


def _is_code(word: str) -> bool:
    """An order or telephone number, or a part of one."""
    return not word.isalpha() and sum(map(str.isdigit, word)) > 2

"""How topics read a language: by stems without fillers, or by nouns in the singular."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np

from sentirule.errors import InputError
from sentirule.languages import language_file, read_toml
from sentirule.lexicon.word_lists import WordLists, shipped_word_lists
from sentirule.text.buffers import Texts
from sentirule.text.flags import CLAUSE_START, NEGATED, SENTENCE_START, SYMBOL
from sentirule.text.language import read_grammar
from sentirule.text.scanner import Scanner
from sentirule.text.stemming import stems, stop_words
from sentirule.text.tokens import NO_SPANS, Tokens
from sentirule.text.vocabulary import Vocabulary

_FIXED_GRAMMAR = "term-grammar.toml"


@dataclass
class View:
    """Tokens respelled, with each clause as a text. `places` has each one's index in the scan."""

    tokens: Tokens
    places: np.ndarray

    def clauses(self, at: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.tokens.offsets, at, side="right") - 1


class Wording:
    """The `terms` table of a language's topics.toml. The English one describes its fields."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.data = defaultdict(str, read_toml(language, "topics.toml").get("terms", {}))
        is_fixed = language_file(language, _FIXED_GRAMMAR).is_file()
        grammar = read_grammar(language, _FIXED_GRAMMAR if is_fixed else "grammar.toml")
        self.scanner = Scanner(grammar.without_constructions())
        self.stop_words = stop_words(language)
        self.polarities = (shipped_word_lists(language) or WordLists()).polarities
        self.fillers = self.words("fillers")
        lines = self.scanner.scan(self.data["same"].strip().splitlines()).word_lists()
        # The mark keeps a listed word apart from any stem that is spelled like it.
        self._same = {word: line[0] + "=" for line in lines for word in line}
        self._same = {word: word + "=" for word in self.stop_words} | self._same
        self._whole_endings = tuple(self.words("whole_endings"))
        self._plurals = dict(self.data["plurals"])
        self._plural = re.compile(f"(?:{'|'.join(self._plurals)})$")

    def words(self, field: str) -> set[str]:
        """A list's words, as the scanner spells them."""
        return set(chain(*self.scanner.scan(entries(self.data[field])).word_lists()))

    def stems(self, words: list[str]) -> list[str]:
        """Each word's stem, or "" for a filler."""
        try:
            cut = stems(words, self.language)
        except InputError:  # the language has no stemmer
            cut = words
        roots = zip(words, cut, self.singulars(words), strict=True)
        return [
            ""
            if word in self.fillers
            else self._same.get(word) or (whole if whole.endswith(self._whole_endings) else stem)
            for word, stem, whole in roots
        ]

    def singulars(self, words: list[str]) -> list[str]:
        """A spelling that each noun shares with its plural."""
        endings = tuple(self._plurals)
        return [
            self._singular(word)
            if len(word) > 3 and word.endswith(endings) and word not in self.stop_words
            else word
            for word in words
        ]

    def _singular(self, word: str) -> str:
        return self._plural.sub(lambda ending: self._plurals[ending[0]], word, count=1)


class Reader:
    """Scans texts, and keeps the spellings of the words seen so far."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self.vocabulary = wording.scanner.vocabulary.copy()
        self.stems, self.singulars = Vocabulary(), Vocabulary()
        self._stem_ids = self.singular_ids = np.zeros(1, np.int32)

    def scan(self, texts: Texts, spans: bool = False) -> Tokens:
        tokens = self.wording.scanner.scan(texts, spans=spans, into=self.vocabulary)
        if new := self.vocabulary.words[len(self.singular_ids) :]:
            singulars = self.singulars.add(self.wording.singulars(new))
            self.singular_ids = np.append(self.singular_ids, singulars)
        return tokens

    @property
    def stem_ids(self) -> np.ndarray:
        """Worked out only when asked for, since aspects need none."""
        if new := self.vocabulary.words[len(self._stem_ids) :]:
            self._stem_ids = np.append(self._stem_ids, self.stems.add(self.wording.stems(new)))
        return self._stem_ids

    def by_stem(self, tokens: Tokens) -> View:
        """For complaints and praise: "the lid is leaking" reads as "lid leak"."""
        words = self.stem_ids.take(tokens.words)
        places = np.flatnonzero((words > 0) & (tokens.flags & SYMBOL == 0))
        flags = tokens.flags.take(places) & np.uint8(~(CLAUSE_START | SENTENCE_START) & 0xFF)
        clauses = np.cumsum(tokens.flags & CLAUSE_START > 0, dtype=np.int32).take(places)
        firsts = np.flatnonzero(np.diff(clauses, prepend=-1))
        return _view(self.stems, words.take(places), flags, firsts, places)

    def by_noun(self, tokens: Tokens) -> View:
        """For aspects: "batteries" reads as "battery", whether or not it is negated."""
        flags = tokens.flags & np.uint8(~NEGATED & 0xFF)
        firsts = np.flatnonzero(flags & CLAUSE_START)
        places = np.arange(len(flags), dtype=np.int32)
        return _view(self.singulars, self.singular_ids.take(tokens.words), flags, firsts, places)

    def spell(self, phrases: list[str], as_nouns: bool = False) -> Tokens:
        """Phrases as one of the views would hold them, each as one text."""
        tokens = self.scan(phrases)
        view = self.by_noun(tokens) if as_nouns else self.by_stem(tokens)
        return replace(view.tokens, offsets=np.searchsorted(view.places, tokens.offsets))

    def stems_in(self, *fields: str) -> np.ndarray:
        """The ids of the stems in some of the data file's lists."""
        listed = [entry for field in fields for entry in entries(self.wording.data[field])]
        return self.spell(listed).words


def _view(
    vocabulary: Vocabulary,
    words: np.ndarray,
    flags: np.ndarray,
    firsts: np.ndarray,
    places: np.ndarray,
) -> View:
    flags[firsts] |= CLAUSE_START | SENTENCE_START  # so that no phrase leaves its clause
    offsets = np.append(firsts, len(words))
    return View(Tokens(vocabulary, words, flags, offsets, NO_SPANS, NO_SPANS), places)


def entries(listed: str) -> list[str]:
    return [entry.strip() for entry in re.split("[,\n]", listed) if entry.strip()]


wording_for = cache(Wording)

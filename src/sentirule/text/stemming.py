"""Texts as content words: no stop words or symbols, and one spelling for each stem."""

import re
import unicodedata
from functools import cache
from itertools import chain

import numpy as np
import Stemmer

from sentirule.errors import InputError
from sentirule.languages import profile, read_words
from sentirule.text.buffers import Column, Texts, as_column
from sentirule.text.detection import settle_language
from sentirule.text.flags import NEGATED, SYMBOL
from sentirule.text.language import get_language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens, readable

NEGATED_PREFIX = "NOT "
ACCENT_TEXTS = 1000  # enough to see how every word of a frequent rule is written


@cache
def _scanner(language: str) -> Scanner:
    """Itemsets and the papers' methods count words as they are written, so no marker may show."""
    return Scanner(get_language(language).without_constructions())


@cache
def stop_words(language: str) -> frozenset[str]:
    """The language's stop words as the scanner spells them; none if it has no list."""
    language = get_language(language).code
    words = read_words(language, "stop-words.txt")
    return frozenset(chain(words, *_scanner(language).scan(words).word_lists()))


def stems(words: list[str], language: str) -> list[str]:
    """Each word's Snowball stem. The English stemmer is Porter's second one."""
    code = get_language(language).code
    try:
        stemmer = Stemmer.Stemmer(code, 0)
    except KeyError:
        raise InputError(
            f"There is no stemmer for {language!r}. Give a code such as en or es, or do not stem."
        ) from None
    if endings := profile(code).stemmer_endings:
        longest = re.compile(f"(?:{'|'.join(endings)})$")
        words = [longest.sub(lambda found: endings[found[0]], word, count=1) for word in words]
    return stemmer.stemWords(words)


def fold(word: str) -> str:
    """The word in lower case and without accents, and an expression with spaces."""
    if word.isascii():
        return word.lower().replace("_", " ")
    letters = unicodedata.normalize("NFD", word.casefold().replace("_", " "))
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


def _written_forms(texts: Column, language: str) -> dict[str, str]:
    """The commonest way in which each word is written, where the scanner drops its accents."""
    known = get_language(language)
    if not (known.strip_accents and profile(known.code).shows_accents):
        return {}
    tokens = _scanner("plain").scan(texts[:ACCENT_TEXTS])
    counts = np.bincount(tokens.words, minlength=1)
    rarest_first = np.argsort(counts, kind="stable")[np.count_nonzero(counts == 0) :]
    words = list(map(readable, tokens.vocabulary.spell(rarest_first)))
    scanned = _scanner(language).scan(words).word_lists()
    return {
        plain: word
        for word, parts in zip(words, scanned, strict=True)
        if fold(plain := readable(" ".join(parts))) == fold(word)  # not a rewrite, as of "xq"
    }


class ContentWords:
    """Scans texts, drops stop words and symbols, and stems if asked to.

    A stem is spelled as its commonest word, so that rules read "battery" and not "batteri"; a scan
    with `remember` fixes its spellings for later ones, and the first such scan learns the words'
    accents. With `negation`, a negated word is a word of its own, such as "NOT sturdy". The tokens'
    own flag is always cleared.
    """

    def __init__(self, language: str = "auto", stem: bool = False, negation: bool = True) -> None:
        self.language, self.stem, self.negation = language, stem, negation
        self.surface_forms: dict[str, str] = {}
        self._written: dict[str, str] | None = None

    def scan(self, texts: Texts, remember: bool = False) -> Tokens:
        """`Tokens` from an earlier scan pass as they are."""
        if isinstance(texts, Tokens):
            return texts
        texts = as_column(texts)
        if self.language == "auto":
            self.language = settle_language(self.language, texts).code
        if remember and self._written is None:
            self._written = _written_forms(texts, self.language)
        tokens = _scanner(self.language).scan(texts)
        tokens = tokens.keep(tokens.flags & SYMBOL == 0)
        spellings = self._spell(tokens, remember)
        if self.negation:
            spellings += [word and NEGATED_PREFIX + word for word in spellings]
            tokens.words[tokens.flags & NEGATED > 0] += len(tokens.vocabulary)
        tokens.flags &= ~np.uint8(NEGATED)
        return tokens.respell(spellings)

    def _spell(self, tokens: Tokens, remember: bool) -> list[str]:
        counts = np.bincount(tokens.words, minlength=len(tokens.vocabulary))
        counts[tokens.vocabulary.ids(stop_words(self.language))] = 0
        ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        if not len(ids):
            return [""] * len(counts)
        kept = unicodedata.normalize("NFC", " ".join(tokens.vocabulary.spell(ids))).split(" ")
        if self.stem:
            roots = stems(kept, self.language)
            forms = dict(zip(roots[::-1], kept[::-1], strict=True)) | self.surface_forms
            if remember:
                self.surface_forms = forms
            kept = list(map(forms.__getitem__, roots))
        spellings = np.full(len(counts), "", object)
        spellings[ids] = [self._as_written(word) for word in kept]
        return spellings.tolist()

    def _as_written(self, word: str) -> str:
        if not self._written:
            return word.replace("_", " ")
        return " ".join(self._written.get(part, part) for part in word.split("_"))

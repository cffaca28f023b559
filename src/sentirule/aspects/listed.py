"""The user's own list of aspects, in place of those that a model would find."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from sentirule.aspects.background import Passage
from sentirule.aspects.mentions import Mentions
from sentirule.errors import InputError
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import Patterns
from sentirule.text.buffers import Column
from sentirule.text.flags import NEGATED
from sentirule.text.language import Language
from sentirule.text.scanner import Scanner

Aspects = Iterable[str] | Mapping[str, str | Iterable[str]]

# Singular and plural endings, in English and Spanish. Stems would join "light" to "lighting".
_ENDINGS = (("", "s"), ("", "es"), ("y", "ies"), ("fe", "ves"), ("f", "ves"), ("z", "ces"))


def _other_numbers(word: str) -> list[str]:
    return [
        word.removesuffix(old) + new
        for pair in _ENDINGS
        for old, new in (pair, pair[::-1])
        if word.endswith(old) and len(word) - len(old) >= 2
    ]


class AspectList:
    """Finds terms in the singular and the plural. A term's category is its aspect's name."""

    def __init__(self, aspects: Aspects, language: Language) -> None:
        if isinstance(aspects, str):
            aspects = [aspects]
        named = aspects if isinstance(aspects, Mapping) else {term: term for term in aspects}
        self.names = list(named)
        pairs = [
            (number, term)
            for number, terms in enumerate(named.values())
            for term in (
                terms if isinstance(terms, Iterable) and type(terms) is not str else [terms]
            )
        ]
        terms = [term for _, term in pairs]
        if not (terms and all(isinstance(text, str) for text in [*self.names, *terms])):
            raise InputError('Give aspects as ["battery"] or as {"price": ["price", "cost"]}.')
        spelled = Scanner(language).scan(terms).word_lists()
        if [] in spelled:
            raise InputError(f"The aspect {terms[spelled.index([])]!r} holds no word. Remove it.")
        # A word's forms are all read as the first one listed, unless they are terms themselves.
        forms = {words[0]: words[0] for words in spelled if len(words) == 1}
        for word in (word for words in spelled for word in words):
            for form in (word, *_other_numbers(word)):
                forms.setdefault(form, forms.get(word, word))
        self._scanner = Scanner(language, forms)
        vocabulary = self._scanner.vocabulary
        self._read_as = vocabulary.ids(forms.get(word, "") for word in vocabulary.words)
        patterns = Patterns.of_terms([" ".join(map(forms.__getitem__, words))] for words in spelled)
        self._matcher = Matcher(patterns, vocabulary)
        self._categories = np.array([number for number, _ in pairs])

    def find(self, texts: Column, passage: Passage) -> Mentions:
        """The mentions in the texts that the passage was read from; none inside another."""
        tokens = self._scanner.scan_known(texts)
        tokens = replace(
            tokens, words=self._read_as[tokens.words], flags=tokens.flags & ~np.uint8(NEGATED)
        )
        places = self._matcher.locate(tokens)[1]
        term, first, last = places[np.lexsort((-places[:, 2], places[:, 1]))].T
        kept = np.diff(np.maximum.accumulate(last), prepend=-1) > 0
        found = Mentions.of_spans(passage.sentences_of(first[kept]), first[kept], last[kept] + 1)
        return found._replace(category=self._categories[term[kept]])

"""The user's own list of aspects, in place of those that a model would find."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from sentirule.aspects.background import Passage
from sentirule.aspects.mentions import Mentions
from sentirule.errors import InputError
from sentirule.languages import profile
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import Patterns
from sentirule.text.buffers import Column
from sentirule.text.flags import NEGATED
from sentirule.text.language import Language
from sentirule.text.ragged import gather_ranges
from sentirule.text.scanner import Scanner

Aspects = Iterable[str] | Mapping[str, str | Iterable[str]]


def _other_numbers(word: str, language: Language) -> list[str]:
    forms = profile(language.code)
    return forms.plurals_of(word) + forms.singulars_of(word)


def _strings(given: object) -> list[str]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not (values and all(isinstance(value, str) for value in values)):
        raise InputError('Give aspects as ["battery"] or as {"price": ["price", "cost"]}.')
    return list(map(str, values))


class AspectList:
    """Finds terms in the singular and the plural. A term's category indexes `names`."""

    def __init__(self, aspects: Aspects, language: Language) -> None:
        named = aspects if isinstance(aspects, Mapping) else {t: t for t in _strings(aspects)}
        self.names = _strings(named)
        pairs = [(at, term) for at, own in enumerate(named.values()) for term in _strings(own)]
        terms = [term for _, term in pairs]
        spelled = Scanner(language).scan(terms).word_lists()
        if [] in spelled:
            raise InputError(f"The aspect {terms[spelled.index([])]!r} holds no word. Remove it.")
        # A word's forms are all read as the first one listed, unless they are terms themselves.
        forms = {words[0]: words[0] for words in spelled if len(words) == 1}
        for word in (word for words in spelled for word in words):
            for form in (word, *_other_numbers(word, language)):
                forms.setdefault(form, forms.get(word, word))
        self._scanner = Scanner(language, forms)
        vocabulary = self._scanner.vocabulary
        self._read_as = vocabulary.ids(forms.get(word, "") for word in vocabulary.words)
        owners: dict[str, set[int]] = {}
        for (number, _), words in zip(pairs, spelled, strict=True):
            owners.setdefault(" ".join(map(forms.__getitem__, words)), set()).add(number)
        self._matcher = Matcher(Patterns.of_terms([term] for term in owners), vocabulary)
        self._owners = np.array([number for own in owners.values() for number in sorted(own)])
        self._offsets = np.cumsum([0, *map(len, owners.values())])

    def find(self, texts: Column, passage: Passage) -> Mentions:
        """The mentions in the texts that the passage was read from; none inside another.

        A term of several aspects is a mention of each.
        """
        tokens = self._scanner.scan_known(texts)
        tokens = replace(
            tokens, words=self._read_as[tokens.words], flags=tokens.flags & ~np.uint8(NEGATED)
        )
        places = self._matcher.locate(tokens)[1]
        term, first, last = places[np.lexsort((-places[:, 2], places[:, 1]))].T
        kept = np.flatnonzero(np.diff(np.maximum.accumulate(last), prepend=-1))
        picked, offsets = gather_ranges(self._offsets, term[kept])
        kept = kept.repeat(np.diff(offsets))
        found = Mentions.of_spans(passage.sentences_of(first[kept]), first[kept], last[kept] + 1)
        return found._replace(category=self._owners[picked])

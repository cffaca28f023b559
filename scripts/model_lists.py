"""What a language's word lists and constructions say of a rule before any data is seen."""

from collections.abc import Iterator

import numpy as np

from sentirule.languages import language_file, read_toml, read_words
from sentirule.lexicon.word_lists import written_entries
from sentirule.rules.patterns import token_codes
from sentirule.text.language import Language
from sentirule.text.scanner import Scanner
from sentirule.text.vocabulary import Vocabulary

# What a rule may be listed as. A weight for each is fitted, since "not bad" is less than "good".
SENSES = PRAISE, FAULT, DENIED_PRAISE, DENIED_FAULT = range(4)
# A denied fault is praise however mild the fault, but the harshest words are more often caught in
# a negation than denied by it, as in "I would not feed this junk to a dog".
_DENIED_COMPLAINT, _DENIED_ABUSE = 0.65, 0.25
_NEXT_WORD = "0"  # after an entry, so that it is read as in the middle of a clause

Codes = tuple[int, ...]


def listed_polarities(code: str) -> dict[str, float]:
    """Each entry as it is written, with its polarity. A phrase of polarity 0 is no opinion."""
    polarities: dict[str, float] = {}
    for name in ("opinions.toml", "written/words.toml"):
        entries = written_entries(language_file(code, name))[::-1]
        polarities |= {entry: 0.0 for entry, polarity, bit in entries if not (polarity or bit)}
        polarities |= {entry: polarity for entry, polarity, _ in entries if polarity}
    return polarities


def word_classes(language: Language) -> dict[str, set[str]]:
    """The classes of written/vocabulary.toml, and `people`, as the scanner spells them."""
    written = read_toml(language.code, "written/vocabulary.toml")
    listed = {name: text.split() for name, text in written.items()}
    scanner = Scanner(language.without_constructions())
    return {
        name: {word for words in scanner.scan(entries).word_lists() for word in words}
        for name, entries in (listed | {"people": read_words(language.code, "people.txt")}).items()
    }


def listed_rules(scanner: Scanner, vocabulary: Vocabulary) -> dict[Codes, np.ndarray]:
    """The strength of each listed rule in each sense. New words are added to `vocabulary`.

    A phrase has only what its listed parts lack, so that their sum is the phrase's own polarity.
    """
    classes = word_classes(scanner.language)
    barred = set(vocabulary.add(sorted(classes["topics"] | classes["people"])).tolist())
    # A phrase that is read as a construction with a leaning is left to that construction.
    leaning = [each.marker for each in scanner.language.constructions if each.leaning]
    markers = set(vocabulary.add(leaning).tolist())
    wanted: dict[Codes, np.ndarray] = {}
    for codes, polarity, denied in _readings(scanner, vocabulary):
        if codes and (markers if len(codes) > 1 else barred).isdisjoint(c >> 1 for c in codes):
            sense = (DENIED_PRAISE if denied else PRAISE) + (polarity < 0)
            if sense == DENIED_FAULT:
                polarity = _DENIED_ABUSE if polarity <= -1 else _DENIED_COMPLAINT
            wanted.setdefault(codes, np.eye(len(SENSES))[sense] * abs(polarity))
    rules: dict[Codes, np.ndarray] = {}
    for codes in sorted(wanted, key=len):
        parts = {codes[a:b] for b in range(len(codes) + 1) for a in range(b)}
        rules[codes] = wanted[codes] - sum(rules[part] for part in sorted(parts) if part in rules)
    return rules


def _readings(scanner: Scanner, vocabulary: Vocabulary) -> Iterator[tuple[Codes, float, bool]]:
    """The codes that each entry can have in a text, its polarity, and whether they deny it."""
    language, polarities = scanner.language, listed_polarities(scanner.language.code)

    def read(frame: str) -> list[Codes]:
        tokens = scanner.scan([frame.format(entry) for entry in polarities], into=vocabulary)
        return [
            tuple(codes.tolist()) for codes in np.split(token_codes(tokens), tokens.offsets[1:-1])
        ]

    for construction in language.constructions:
        code = 2 * int(vocabulary.add([construction.marker])[0])
        yield (code,), construction.leaning, False
        yield (code + 1,), 0.0, False
    negators = set(vocabulary.ids(language.roles["negators"]).tolist())
    alone, inside = read("{}"), read(f"{_NEXT_WORD} {{}} {_NEXT_WORD}")
    negated = read(f"{language.roles['negators'][0]} {_NEXT_WORD} {{}}")
    values = list(polarities.values())
    yield from ((codes, polarity, False) for codes, polarity in zip(alone, values, strict=True))
    for plain, within, after_negator, polarity in zip(alone, inside, negated, values, strict=True):
        # A phrase with a negator of its own means the same inside another's scope.
        denied = negators.isdisjoint(code >> 1 for code in plain)
        if len(within) == len(plain) + 2:
            yield within[1:-1], polarity, False
        if len(after_negator) == len(plain) + 2:
            yield after_negator[2:], polarity, denied and bool(polarity)
        if denied:
            yield tuple(code ^ 1 for code in plain), polarity, bool(polarity)

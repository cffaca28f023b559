"""Rules for words that the data lacks: typing errors, compounds, and neighbours in meaning.

Each takes a share of the weights of one listed word, plain and negated, and names it as its source.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scripts.model_recipe import Recipe
from scripts.model_rules import WordUse
from scripts.model_space import WordVectors, single_words
from sentirule.rules.patterns import NEGATION_MARK, Patterns
from sentirule.rules.table import EXTENDED, RuleTable
from sentirule.vectors.sentences import unit_rows

RULES_PER_MISSPELLED_WORD = 200  # one word is misspelled for this many of the recipe's rules
SHORTEST_MISSPELLED = 5
LONG_WORD = 7  # one letter away from a word of this length, there is seldom another
MOST_ERRORS = 0.05  # a spelling with more than this share of a word's uses is a word of its own
CLEAR_LEANING = 0.7
SHORTEST_HEAD, SHORTEST_MODIFIER = 4, 4
LEAST_COSINE = 0.55
LEAST_EXPECTED = 0.5  # of the usual polarity of a listed word
SPELLING_SHARE, MEANING_SHARE = 0.9, 0.7
_ALIKE = ("aeiou", "ck", "cs", "sz", "iy")  # letters that are written for one another

Heir = tuple[str, str, float]  # a new word, its source, and its share of the source's weights


def extend(
    table: RuleTable, vectors: WordVectors, use: WordUse, settings: Recipe, barred: set[str]
) -> RuleTable:
    """The table with its extended rules, none of them for a `barred` word."""
    rules, words, negated = single_words(table.patterns)
    rule_of = dict(zip(zip(words, negated.tolist(), strict=True), rules.tolist(), strict=True))
    polarities = table.weights[:, -1] - table.weights[:, 0]
    listed = {
        word: float(polarities[rule])
        for (word, is_negated), rule in rule_of.items()
        if vectors.listed[rule] and not is_negated and word.isalpha() and (word, True) in rule_of
    }
    uses = dict(zip(table.patterns.words, use.uses.tolist(), strict=True))
    topical = {word for word, flag in zip(table.patterns.words, use.topical, strict=True) if flag}
    leanings = dict(zip(table.patterns.words, use.polarities * (use.uses > 1), strict=True))
    heirs = list(_misspellings(listed, uses, leanings, {*vectors.space.words, *topical}, settings))
    if settings.compounds:
        heirs += _compounds(listed, sorted({*vectors.space.words, *uses}))
    direction = vectors.direction(polarities, table.counts.sum(axis=1), negated=False)
    heirs += _neighbours(listed, vectors, direction, topical)

    taken, terms, sources, shares = barred | set(words), [], [], []
    for word, source, share in heirs:
        if word not in taken:
            taken.add(word)
            terms += [[word], [NEGATION_MARK + word]]
            sources += [rule_of[source, False], rule_of[source, True]]
            shares += [share, share]
    weights = table.weights[sources] * np.array(shares)[:, None]
    joined = RuleTable.concatenate(
        [table, RuleTable.of(Patterns.of_terms(terms), weights, EXTENDED)]
    )
    return replace(joined, traced=np.concatenate([table.sources, sources]).astype(np.int32))


def _misspellings(
    listed: dict[str, float],
    uses: dict[str, int],
    leanings: dict[str, float],
    known: set[str],
    settings: Recipe,
) -> Iterator[Heir]:
    """A spelling that is `known` may be another word, unless its texts lean as the word's do."""
    long_enough = (word for word in listed if len(word) >= SHORTEST_MISSPELLED)
    ranked = sorted(long_enough, key=lambda word: -(uses[word] + 1) * listed[word] ** 2)
    for word in ranked[: settings.mined_rules // RULES_PER_MISSPELLED_WORD]:
        for error in sorted(typing_errors(word)):
            is_common = uses.get(error, 0) > MOST_ERRORS * uses[word] + 1
            agrees = leanings.get(error, 0) * np.sign(listed[word]) >= CLEAR_LEANING
            if not is_common and (len(word) >= LONG_WORD or error not in known or agrees):
                yield error, word, SPELLING_SHARE


def typing_errors(word: str) -> set[str]:
    """Spellings with a letter dropped, doubled, mistaken or swapped with the next."""
    errors = set()
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        errors |= {head + tail, head + tail[:1] + letter + tail[1:]}
        if letter not in (head[-1], tail[:1]):
            errors.add(head + 2 * letter + tail)
        if len(word) >= LONG_WORD:
            errors |= {
                head + other + tail for alike in _ALIKE if letter in alike for other in alike
            }
        if letter == head[-1] and len(word) >= LONG_WORD:  # two errors at once: "exelent"
            errors |= {(head + tail)[:cut] + (head + tail)[cut + 1 :] for cut in range(1, at)}
    return errors - {word}


def _compounds(listed: dict[str, float], words: list[str]) -> Iterator[Heir]:
    modifiers = {word for word in words if len(word) >= SHORTEST_MODIFIER}
    for word in filter(str.isalpha, words):
        cuts = range(SHORTEST_MODIFIER, len(word) - SHORTEST_HEAD + 1)
        # The first part must be a word too, but for a linking letter: "Abenteuer" is not "teuer".
        heads = (word[cut:] for cut in cuts if {word[:cut], word[: cut - 1]} & modifiers)
        if head := next((head for head in heads if head in listed), None):
            yield word, head, SPELLING_SHARE


def _neighbours(
    listed: dict[str, float], vectors: WordVectors, direction: np.ndarray, topical: set[str]
) -> Iterator[Heir]:
    """Opposites lie close together, so a word needs a neighbour on the side that it leans to."""
    words = [word for word in vectors.space.words if word.isalpha() and word not in topical]
    expected, sources = vectors.of(words) @ direction, list(listed)
    polarities = np.array(list(listed.values()))
    leaning = np.flatnonzero(np.abs(expected) >= LEAST_EXPECTED * np.median(np.abs(polarities)))
    words, expected = [words[at] for at in leaning], expected[leaning]
    cosines = unit_rows(vectors.space.lookup(words)) @ unit_rows(vectors.space.lookup(sources)).T
    for word, polarity, row in zip(words, expected, cosines, strict=True):
        nearest = row.argmax()
        if row[nearest] >= LEAST_COSINE and polarity * polarities[nearest] > 0:
            yield word, sources[nearest], MEANING_SHARE * min(polarity / polarities[nearest], 1)

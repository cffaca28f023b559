"""Which rules a built-in model may have.

A model learns from stars that "battery" is bad and "wife" is good. So a mined rule may hold only
listed opinion words and general ones: no names, no nouns, and nothing tied to a single subject.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from scripts.model_lists import Codes, word_classes
from scripts.model_recipe import recipe
from sentirule.languages import profile
from sentirule.rules.counting import frequent_phrases
from sentirule.rules.patterns import Patterns, token_codes
from sentirule.text import flags
from sentirule.text.language import Language
from sentirule.text.tokens import Tokens

MIN_TEXTS = 8  # distinct texts that must hold a mined phrase
MIN_WORD_USES = 3
NOUN_SHARE = 0.12  # of a word's uses, after a determiner
NAME_SHARE = 0.4  # of its uses inside a sentence of a text with capitals, capitalised
DEGREE_SHARE = 0.03  # of its uses, after "very" and the like
COMMON_USES = 20  # of a word that is neither listed nor an adjective
_MARKS = {"!", "?", "'s"}
_MOST_PHRASES = 400_000


@dataclass
class Rules:
    """`listed` marks the entries of the word lists, and `senses` has their sizes in each sense."""

    patterns: Patterns
    listed: np.ndarray
    senses: np.ndarray

    def take(self, rows: np.ndarray) -> "Rules":
        return Rules(self.patterns.take(rows), self.listed[rows], self.senses[rows])


@dataclass
class WordUse:
    """By word id: its uses, their mean polarity, and whether it may be mined or names a thing."""

    uses: np.ndarray
    polarities: np.ndarray
    usable: np.ndarray
    topical: np.ndarray


def choose_rules(tokens: Tokens, usable: np.ndarray, listed: dict[Codes, np.ndarray]) -> Rules:
    """The listed rules, and then the frequent words and phrases that hold only usable words."""
    uses = np.bincount(token_codes(tokens), minlength=2 * len(usable))
    words = np.flatnonzero(usable.repeat(2) & (uses >= MIN_WORD_USES))
    phrases = frequent_phrases([tokens], uses, MIN_TEXTS, _MOST_PHRASES)
    phrases = phrases[(usable[phrases >> 1] | (phrases == 0)).all(axis=1)]
    mined = [(code,) for code in words.tolist()]
    mined += [tuple(filter(None, codes)) for codes in phrases.tolist()]
    rules = list(dict.fromkeys([*listed, *mined]))
    patterns = Patterns(
        tokens.vocabulary.words,
        np.array([code for codes in rules for code in codes], np.int32),
        np.cumsum([0, *map(len, rules)]),
    )
    rest = (0, len(rules) - len(listed))
    senses = np.pad(np.array(list(listed.values()), np.float32), (rest, (0, 0)))
    return Rules(patterns, np.pad(np.ones(len(listed), bool), rest), senses)


def survey_words(
    tokens: Tokens, texts: pl.DataFrame, language: Language, listed: Collection[Codes]
) -> WordUse:
    """Tell nouns, names and general words apart by their use in the `texts` that were scanned."""
    spellings, words, rows = tokens.vocabulary.words, tokens.words, tokens.rows()
    classes = word_classes(language)

    def among(chosen: Collection[str]) -> np.ndarray:
        return np.array([word in chosen for word in spellings])

    def count(where: np.ndarray) -> np.ndarray:
        return np.bincount(words[where], minlength=len(spellings))

    def after(name: str) -> np.ndarray:
        follows = np.roll(among(classes[name])[words], 1)
        return count(follows & (tokens.flags & flags.CLAUSE_START == 0))

    uses = np.bincount(words, minlength=len(spellings))
    capital = tokens.flags & flags.CAPITALISED > 0
    inside = (np.bincount(rows, capital) > 0)[rows] & (tokens.flags & flags.SENTENCE_START == 0)
    name = count(inside & capital) > NAME_SHARE * count(inside)
    noun = after("determiners") > NOUN_SHARE * uses
    # A plural seldom needs a determiner, so it follows its singular.
    nouns = {word for word, found in zip(spellings, noun & (uses >= 5), strict=True) if found}
    noun |= among({p for w in nouns if len(w) > 2 for p in profile(language.code).plurals_of(w)})
    gradable = after("degree") >= np.maximum(DEGREE_SHARE * uses, 3)
    subjects = texts["subject"].rank("dense").to_numpy()
    held = np.zeros((subjects.max() + 1, len(spellings)), bool)
    held[subjects[rows], words] = True
    spread = held.sum(axis=0) >= min(recipe(language.code).min_subjects, held.any(axis=1).sum())
    has_digit = np.array([any(map(str.isdigit, word)) for word in spellings])
    usable = (((uses >= COMMON_USES) & spread & ~noun) | gradable) & ~name & ~has_digit
    grammar = {word for words in language.roles.values() for word in words}
    grammar |= set(" ".join(language.rewrites.values()).split())
    usable |= among(classes["general"] | classes["determiners"] | grammar)
    usable[[codes[0] >> 1 for codes in listed if len(codes) == 1]] = True
    usable &= [word[:1].isalnum() or word in _MARKS for word in spellings]  # no emoji or marker
    barred = among(classes["topics"] | classes["people"] | {""})
    polarities = np.bincount(words, texts["polarity"].to_numpy()[rows], len(uses)) / uses.clip(1)
    return WordUse(
        uses, polarities, usable & ~barred, barred | (~usable & (noun | name | has_digit))
    )

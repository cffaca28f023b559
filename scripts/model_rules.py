"""Which rules a built-in model may have, and what its word lists say of each.

A model learns from stars that "battery" is bad and "wife" is good. So a mined rule may hold only
listed opinion words and general ones: no names, no nouns, and nothing tied to a single subject.
"""

from dataclasses import dataclass

import numpy as np

from scripts.model_rows import recipe
from sentirule.languages import language_file, profile, read_toml
from sentirule.lexicon.word_lists import read_word_lists, shipped_word_lists
from sentirule.rules.counting import frequent_phrases
from sentirule.rules.patterns import Patterns, token_codes
from sentirule.text import flags
from sentirule.text.language import Language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens

MIN_TEXTS = 8  # distinct texts that must hold a mined phrase
NOUN_SHARE = 0.12  # of a word's uses, after a determiner
NAME_SHARE = 0.4  # of its uses inside a sentence of a text with capitals, capitalised
DEGREE_SHARE = 0.03  # of its uses, after "very" and the like
# A denied complaint is praise, however mild the complaint. The harshest words, though, are more
# often caught in a negation than denied by it, as in "do not buy this junk".
DENIED_COMPLAINT, DENIED_ABUSE = 0.65, 0.05
COMMON_USES = 20  # of a word that is neither listed nor an adjective
_MOST_PHRASES = 400_000

Codes = tuple[int, ...]


@dataclass
class Rules:
    """`listed` marks the entries of the word lists, plain or negated.

    `sizes` has four columns: a rule's positive and negative size, and the same when negated. A
    phrase has only what its listed parts lack, so that their sum is the phrase's own size.
    """

    patterns: Patterns
    listed: np.ndarray
    sizes: np.ndarray


def listed_sizes(language: Language) -> dict[str, float]:
    """The shipped word lists and the build's own. A phrase of size 0 is no opinion."""
    sizes: dict[str, float] = {}
    own = read_word_lists(language_file(language.code, "written/words.toml"), language)
    for lists in (shipped_word_lists(language.code), own):
        assert lists is not None
        sizes |= {entry: 0.0 for entry, bits in lists.lists.items() if not bits and " " in entry}
        sizes |= lists.polarities
    topics = word_classes(language)["topics"]
    return {entry: size for entry, size in sizes.items() if entry not in topics}


def word_classes(language: Language) -> dict[str, set[str]]:
    classes = read_toml(language.code, "written/vocabulary.toml")
    scanner = Scanner(language)
    return {
        name: {word for words in scanner.scan(text.split()).word_lists() for word in words}
        for name, text in classes.items()
    }


def choose_rules(
    tokens: Tokens, subjects: np.ndarray, language: Language, sizes: dict[str, float]
) -> Rules:
    """The vocabulary of `tokens` must hold every listed word. `subjects` numbers each text's."""
    usable = _usable_words(tokens, subjects, language, sizes)
    uses = np.bincount(token_codes(tokens), minlength=2 * len(usable))
    words = np.flatnonzero(usable.repeat(2) & (uses >= 3))
    phrases = frequent_phrases(lambda: [tokens], len(tokens.words), MIN_TEXTS, _MOST_PHRASES)
    phrases = phrases[(usable[phrases >> 1] | (phrases == 0)).all(axis=1)]
    listed = _listed_rules(tokens, language, sizes)
    mined = [(code,) for code in words.tolist()]
    mined += [tuple(filter(None, codes)) for codes in phrases.tolist()]
    rules = list(dict.fromkeys([*listed, *mined]))
    patterns = Patterns(
        tokens.vocabulary.words,
        np.array([code for codes in rules for code in codes], np.int32),
        np.cumsum([0, *map(len, rules)]),
    )
    rest = (0, len(rules) - len(listed))
    columns = np.pad(np.array(list(listed.values()), np.float32), (rest, (0, 0)))
    return Rules(patterns, np.pad(np.ones(len(listed), bool), rest), columns)


def _usable_words(
    tokens: Tokens, subjects: np.ndarray, language: Language, sizes: dict[str, float]
) -> np.ndarray:
    spellings, words, rows = tokens.vocabulary.words, tokens.words, tokens.rows()
    classes = word_classes(language)

    def among(chosen: set[str] | dict[str, float]) -> np.ndarray:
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
    spread = sum(count(subjects[rows] == subject) > 0 for subject in np.unique(subjects))
    common = (uses >= COMMON_USES) & (spread >= recipe(language.code)["min_subjects"]) & ~noun
    grammar = {word for words in language.roles.values() for word in words}
    grammar |= set(" ".join(language.rewrites.values()).split())
    has_digit = np.array([any(map(str.isdigit, word)) for word in spellings])
    usable = (common | gradable) & ~name & ~has_digit
    usable |= among(classes["general"] | classes["determiners"] | grammar) | among(sizes)
    return usable & ~among(classes["topics"] | {""})


def _listed_rules(
    tokens: Tokens, language: Language, sizes: dict[str, float]
) -> dict[Codes, np.ndarray]:
    negators = set(language.roles["negators"])
    ids = dict(zip(tokens.vocabulary.words, range(len(tokens.vocabulary)), strict=True))
    ends = {w for role, words in language.roles.items() if role != "abbreviations" for w in words}
    wanted: dict[Codes, np.ndarray] = {}
    for entry, size in sizes.items():
        words = entry.split()
        for negated in (0, 1):
            codes, left = [], negated * language.negation_scope
            for word in words:
                left *= word not in ends
                codes.append(2 * ids[word] + (left > 0))
                left = language.negation_scope if word in negators else left - 1
            # A phrase with a negator of its own means the same inside another's scope.
            column = 2 * (negated and not negators.intersection(words)) + (size < 0)
            denied = DENIED_ABUSE if size <= -1 else DENIED_COMPLAINT
            amount = denied if column == 3 else abs(size)
            wanted.setdefault(tuple(codes), np.eye(4)[column] * amount)
    rules: dict[Codes, np.ndarray] = {}
    for codes in sorted(wanted, key=len):
        parts = {codes[a:b] for b in range(len(codes) + 1) for a in range(b)}
        rules[codes] = wanted[codes] - sum(rules[part] for part in sorted(parts) if part in rules)
    return rules

"""What a file's use of its words shows: which are things, names, or the subject of every review."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sentirule.insights.terms.wording import entries
from sentirule.languages import read_toml
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import Patterns
from sentirule.text.flags import CAPITALISED, NEGATED, SENTENCE_START
from sentirule.text.scanner import Scanner
from sentirule.text.stemming import stop_words
from sentirule.text.tokens import Tokens
from sentirule.vectors.sentences import sentence_space

_FREQUENT_NAME, _FREQUENT_SUBJECT = 0.03, 0.01  # uses for each review
_ORDINARY_RANK = (
    3000  # in the sentence space; "TV" and "WiFi" come before it, and most brands after
)
_FEWEST_OF_A_SIDE = 300  # tokens
_LEAST_SHARE = 0.0003
_FEWEST_TOKENS = 5000  # in a smaller file, a share says little


@cache
def _settings(language: str) -> dict[str, str]:
    data = read_toml(language, "topics.toml")
    return data.get("terms", {}) | data.get("themes", {})


@cache
def _scanned(language: str, field: str) -> list[list[str]]:
    return Scanner(language).scan(entries(_settings(language).get(field, ""))).word_lists()


@cache
def listed_words(language: str, field: str) -> frozenset[str]:
    """One of a language's lists in `topics.toml`, as the scanner spells it."""
    return frozenset(word for words in _scanned(language, field) for word in words)


def find_requests(clauses: Tokens, language: str) -> np.ndarray:
    """The places of the tokens in phrases such as "please add"."""
    phrases = sorted({" ".join(words) for words in _scanned(language, "requests") if words})
    if not phrases or not len(clauses.words):
        return np.zeros(0, np.int64)
    matcher = Matcher(Patterns.of_terms([phrase] for phrase in phrases), clauses.vocabulary)
    plain = replace(clauses, flags=clauses.flags & ~np.uint8(NEGATED))  # a wish reverses its words
    _, firsts, lasts = matcher.locate(plain)[1].T
    steps = np.arange((lasts - firsts).max(initial=0) + 1)
    return np.unique(np.minimum(firsts[:, None] + steps, lasts[:, None])).astype(np.int64)


@dataclass
class Usage:
    """Every kind of complaint holds the `brands` ("Acme") and the `subjects` ("this hotel"), so
    those say nothing of which kind it is.

    `things` follow an article, and `shares` has each frequent word's share of the tokens, among
    the pleased reviewers or among the others, whichever is less.
    """

    things: set[str]
    lower_case: set[str]
    capitalised: set[str]
    brands: set[str]
    subjects: list[str]
    shares: dict[str, float]

    @classmethod
    def of(
        cls, tokens: Tokens, is_pleased: np.ndarray, language: str, in_group_names: set[str]
    ) -> "Usage":
        vocabulary, words, space = tokens.vocabulary, tokens.words, sentence_space(language)

        def count(some: np.ndarray) -> np.ndarray:
            return np.bincount(some, minlength=len(vocabulary))

        def count_after(field: str) -> np.ndarray:
            is_listed = count(vocabulary.ids(listed_words(language, field))) > 0
            return count(words[1:][is_listed[words[:-1]]])

        def spell(chosen: np.ndarray) -> set[str]:
            return set(vocabulary.spell(np.flatnonzero(chosen))) - stop_words(language)

        def unusual(some: set[str]) -> set[str]:
            ranks = space.speller.rows if space else {}
            return {word for word in some if ranks.get(word, _ORDINARY_RANK) >= _ORDINARY_RANK}

        totals, articled = count(words), count_after("articles")
        inside = totals - count(words[tokens.flags & SENTENCE_START > 0])
        capitals = count(words[tokens.flags & (SENTENCE_START | CAPITALISED) == CAPITALISED])
        is_capitalised = capitals > inside / 2
        capitalised = spell(is_capitalised & (articled < totals / 5))
        frequent = spell(totals >= max(_FREQUENT_NAME * len(tokens), 3))
        brands = capitalised & frequent | unusual(in_group_names)
        if not _settings(language).get("capitalised_nouns"):
            brands |= unusual(spell(is_capitalised) & frequent)  # "the Hilton"

        pointed_at = count_after("demonstratives") * (articled > 0)
        pointed_at[vocabulary.ids(stop_words(language) | listed_words(language, "vague"))] = 0
        is_subject = (pointed_at > 0.4 * articled) | (pointed_at == pointed_at.max())
        is_subject &= pointed_at >= max(_FREQUENT_SUBJECT * len(tokens), 3)
        shares = totals / max(len(words), _FEWEST_TOKENS)
        pleased = count(words[is_pleased.repeat(np.diff(tokens.offsets))])
        shares = np.minimum(
            *(
                side / side.sum() if side.sum() >= _FEWEST_OF_A_SIDE else shares
                for side in (pleased, totals - pleased)
            )
        )
        shares = np.minimum(shares, totals / _FEWEST_TOKENS)
        common = np.flatnonzero(shares > _LEAST_SHARE)
        return cls(
            things=spell(articled > 0),
            lower_case=spell(count(words[tokens.flags & CAPITALISED == 0]) > totals / 10),
            capitalised=capitalised - (spell(capitals < 0.85 * inside) - unusual(capitalised)),
            brands=brands,
            subjects=sorted(spell(is_subject)),
            shares=dict(zip(vocabulary.spell(common), shares[common].tolist(), strict=True)),
        )

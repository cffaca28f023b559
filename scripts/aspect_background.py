"""The part of a built-in aspect model that is learned without aspect labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge

from scripts.build_models import build_model
from scripts.corpora import SOURCES, training_corpus
from sentirule.aspects.background import Background
from sentirule.languages import profile, read_toml, read_words
from sentirule.lexicon.word_lists import shipped_word_lists, spell
from sentirule.lexicon.word_space import shipped_space
from sentirule.rules.blending import tones
from sentirule.rules.patterns import Patterns
from sentirule.rules.solver import largest
from sentirule.text.flags import CAPITALISED, CLAUSE_START, SENTENCE_START
from sentirule.text.language import get_language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens

NAME, LISTED = 0, 1  # the first columns of `usage`
_STRONG_RULES = 50
_CONTEXTS = 200
_DIMENSIONS = 12
_WORD_CLASSES = 40
_OWN_CLASSES = 50  # the commonest words are each a kind of their own
_TRUST = 6  # occurrences at which a word's own counts weigh as much as the guess from its vector


@dataclass(frozen=True)
class Recipe:
    """A language's `aspects-recipe.toml`, which describes the fields."""

    texts: list[str]
    words: int
    phrases: int
    targets: list[str]
    swapped_share: float
    categories: list[str]
    polarity_penalty: float
    polarity: dict[str, float]
    kept_from_targets: Sequence[str] = ()
    extra_targets: str | None = None
    add_plain_mentions: bool = False


def recipe(language: str) -> Recipe:
    return Recipe(**read_toml(language, "aspects-recipe.toml"))


def learn_phrases(language: str) -> tuple[Patterns, np.ndarray]:
    """The built-in model's main rules, scaled so that a strong one weighs about 1.

    It is built again without the sources that have aspect labels. Otherwise its rules would seem
    surer on those sentences than they are on new ones.
    """
    labelled = [name for name, file in SOURCES[language].items() if file.endswith(".xml")]
    model = build_model(language, labelled)
    table, weights = model.table, tones(model.table.weights, model.classes)[:, 0]
    kept = largest(
        np.abs(weights) * np.sqrt(table.counts.sum(axis=1) + 3), recipe(language).phrases
    )
    weights = weights[kept] / np.sort(np.abs(weights[kept]))[-_STRONG_RULES]
    return table.patterns.take(kept).compact(), weights.astype(np.float16)


def _neighbour_shares(tokens: Tokens, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the roots of the shares of what comes before and after it; and its count."""
    counts = np.bincount(tokens.words, minlength=size)
    ranks = np.full(size, _CONTEXTS)
    ranks[np.argsort(-counts, kind="stable")[:_CONTEXTS]] = np.arange(_CONTEXTS)
    width, opens = _CONTEXTS + 2, tokens.flags & CLAUSE_START != 0
    before = np.where(opens, _CONTEXTS + 1, ranks[np.roll(tokens.words, 1)])
    after = np.where(np.roll(opens, -1), _CONTEXTS + 1, ranks[np.roll(tokens.words, -1)])
    sides = [np.bincount(tokens.words * width + s, minlength=size * width) for s in (before, after)]
    together = np.hstack([side.reshape(size, width) for side in sides]).astype(np.float32)
    return np.sqrt(together / np.maximum(counts, 1)[:, None], dtype=np.float32), counts


def _capital_shares(tokens: Tokens, size: int) -> np.ndarray:
    """How often each word has a capital inside a sentence, in texts that use capitals at all."""
    capital, rows = tokens.flags & CAPITALISED != 0, tokens.rows()
    share = np.bincount(rows, capital) / np.maximum(np.bincount(rows), 1)
    counted = (tokens.flags & SENTENCE_START == 0) & ((share > 0) & (share < 0.4))[rows]
    words = tokens.words[counted]
    return np.bincount(words, capital[counted], size) / (np.bincount(words, minlength=size) + 1)


def listed_nouns(language: str) -> set[str]:
    nouns = spell(read_words(language, "written/nouns.txt"), language)
    return {form for noun in nouns for form in (noun, *profile(language).plurals_of(noun))}


def learn_usage(language: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Words, their word_classes and their usage, from the words that stand next to them."""
    space, listed = shipped_space(language), listed_nouns(language)
    assert space is not None
    sources, known = recipe(language).texts, space.words[: recipe(language).words]
    texts = pl.concat(training_corpus(name)["text"].head(8000) for name in sources)
    nouns = sorted(noun for noun in listed if noun + "s" in listed)
    scanner = Scanner(language, [*known, *nouns])
    words = scanner.vocabulary.words
    tokens = scanner.scan(texts).in_vocabulary(scanner.vocabulary)
    shares, counts = _neighbour_shares(tokens, len(words))
    common = counts >= 30
    shares -= shares[common].mean(axis=0)
    axes = np.linalg.eigh(shares[common].T @ shares[common])[1][:, : -_DIMENSIONS - 1 : -1]
    usage = shares @ axes

    rows = space.rows(words)
    vectors = space.vectors[rows] * (rows >= 0)[:, None]
    marks = np.array([word in listed for word in words])
    # Meaning and ending together guess how a rare word is used.
    endings = pl.Series([word[-2:] for word in words]).to_dummies()
    endings = endings[[column.name for column in endings if column.sum() > 50]].to_numpy()
    clues = np.column_stack([vectors, 0.3 * endings, marks]).astype(np.float32)
    guesses = Ridge().fit(clues[counts >= 10], usage[counts >= 10]).predict(clues)
    trust = (counts / (counts + _TRUST))[:, None]
    usage = trust * usage + (1 - trust) * guesses
    names = _capital_shares(tokens, len(words))

    placed = np.column_stack([0.6 * names, 0.4 * marks, usage])
    clusters = KMeans(_WORD_CLASSES, n_init=2, random_state=0).fit(
        placed, sample_weight=np.log1p(counts)
    )
    word_classes = clusters.labels_ + 1
    word_classes[1 + np.argsort(-counts[1:], kind="stable")[:_OWN_CLASSES]] = (
        1 + _WORD_CLASSES + np.arange(_OWN_CLASSES)
    )
    levels = np.rint(127 * placed.clip(-1, 1)).astype(np.int8)
    return words[1:], word_classes[1:].astype(np.uint8), levels[1:]


def build_background(language: str) -> Background:
    word_lists = shipped_word_lists(language)
    assert word_lists is not None
    return Background(
        get_language(language), *learn_usage(language), word_lists, *learn_phrases(language)
    )

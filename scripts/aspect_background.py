"""The part of a built-in aspect model that is learned without aspect labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge

from scripts.corpora import text_key, training_corpus
from sentirule.aspects.background import Background
from sentirule.classifiers.rule import RuleClassifier
from sentirule.languages import profile, read_toml, read_words
from sentirule.lexicon.word_lists import shipped_word_lists, spell
from sentirule.lexicon.word_space import shipped_space
from sentirule.rules.patterns import Patterns
from sentirule.text.flags import CAPITALISED, CLAUSE_START, SENTENCE_START
from sentirule.text.language import get_language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens

NAME, LISTED = 0, 1  # the first columns of `usage`
_CONTEXTS = 200
_DIMENSIONS = 12
_WORD_CLASSES = 40
_OWN_CLASSES = 50  # the commonest words are each a kind of their own
_TRUST = 6  # occurrences at which a word's own counts weigh as much as the guess from its vector


@dataclass(frozen=True)
class Recipe:
    """A language's `aspects-recipe.toml`, which describes the fields."""

    rated: list[str]
    phrases: int
    articles: list[str]
    targets: list[str]
    swapped_share: float
    categories: list[str]
    polarity_penalty: float
    polarity: dict[str, float]
    unrated: Sequence[str] = ()
    kept_from_targets: Sequence[str] = ()
    extra_targets: str | None = None
    add_plain_mentions: bool = False


def recipe(language: str) -> Recipe:
    return Recipe(**read_toml(language, "aspects-recipe.toml"))


def learn_phrases(language: str) -> tuple[Patterns, np.ndarray]:
    """Rules from rated reviews and their titles, scaled so that a strong one weighs about 1."""
    rated = pl.concat(map(training_corpus, recipe(language).rated)).filter(
        pl.col("label") != "neutral"
    )
    titles = rated.select(text="title", label="label").drop_nulls()
    rows = pl.concat([rated.select("text", "label"), titles])
    rows = rows.filter(pl.Series(map(text_key, rows["text"])).is_first_distinct())
    classifier = RuleClassifier(
        language, recipe(language).phrases, prior=None, class_weight="balanced"
    )
    table = classifier.fit(rows["text"], rows["label"]).model_.table
    # Stars make subjects look like verdicts: people write of a battery when it fails.
    nouns = listed_nouns(language)
    subjects = nouns | {
        f"{article} {noun}" for noun in nouns for article in recipe(language).articles
    }
    table = table.take(np.flatnonzero([name not in subjects for name in table.patterns.describe()]))
    weights = table.weights[:, 1] - table.weights[:, 0]
    return table.patterns, (weights / np.sort(np.abs(weights))[-50]).astype(np.float16)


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
    sources = [*recipe(language).rated, *recipe(language).unrated]
    texts = pl.concat(training_corpus(name)["text"].head(8000) for name in sources)
    nouns = sorted(noun for noun in listed if noun + "s" in listed)
    scanner = Scanner(language, [*space.words, *nouns])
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

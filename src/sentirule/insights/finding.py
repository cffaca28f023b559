"""`find_topics`: what reviews complain of, praise and ask for, and where they say so."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from sentirule.insights.candidates import SIGNS, classify_words, mine_phrases
from sentirule.insights.costs import estimate_effects, is_rated, pool_small, within
from sentirule.insights.discovery import LIMITS, Search, least_reviews
from sentirule.insights.mentions import find_mentions
from sentirule.insights.nouns import Sample, aspect_topics, find_nouns
from sentirule.insights.terms import spell_terms
from sentirule.insights.topics import ASPECT, Topic
from sentirule.insights.wording import Reader, wording_for
from sentirule.loading import load
from sentirule.text.buffers import as_column

MOST_ASPECTS = 24
_SAMPLE_BYTES = 12_000_000
_LEAST_AGREEMENT = 0.4  # with three polarities, a third would be chance


def find_topics(
    reviews: pl.DataFrame,
    given: list[Topic],
    language: str,
    model: Any,
    aspect_model: Any | None,
    seed: int,
) -> tuple[list[Topic], pl.DataFrame]:
    """The given topics that are not dropped, then those found besides; and their mentions.

    Args:
        reviews: One row for each text, or each answer of a survey: `text`, `stars`, `date`,
            `group`, `slant` (null, "complaint", "praise" or "request"), perhaps `language`, and
            the model's `lean` (-1 to 1), `polarity`, `words` and `group_number`.
        given: The topics of the user's file.
        language: The main language of the texts.
        model: The sentiment model.
        aspect_model: The user's aspect model, or None for the language's own if it has one.
        seed: Chooses the sample of a large file.

    Returns:
        The topics, and a frame of mentions. `review` indexes `reviews` and `topic` the topics.
        `start` and `end` bound the mention, `quote_start` and `quote_end` its sentence, and each
        pair in `marks` some words that put it there, all in characters. `agreement` (0 to 1) says
        how sure it is. `polarity` and `term` describe it.
    """
    reader, rated = Reader(wording_for(language)), is_rated(reviews["stars"])
    kept = [topic for topic in given if not topic.drop]
    found = kept + _discover(reader, reviews, given, rated, seed)
    judge = aspect_model or load(f"{language}-aspects")
    mentions = find_mentions(reader, as_column(reviews["text"]), found, judge)
    strong = _supported(found, mentions, reviews, rated)
    strong[: len(kept)] = True
    mentions = mentions.filter(strong[mentions["topic"].to_numpy()])
    numbers = pl.Series(np.cumsum(strong) - 1, dtype=pl.Int32)
    return [
        topic for topic, keep in zip(found, strong, strict=True) if keep
    ], mentions.with_columns(
        topic=numbers.gather(mentions["topic"]),
        marks=pl.concat_arr("start", "end").reshape((-1, 1, 2)).cast(pl.List(pl.List(pl.Int32))),
    )


def _supported(
    topics: list[Topic], mentions: pl.DataFrame, reviews: pl.DataFrame, rated: bool
) -> np.ndarray:
    """Which topics, counted in full, are common enough and lean the right way."""
    pairs = mentions.select("review", "topic").unique()
    places = pairs["review"].to_numpy(), pairs["topic"].to_numpy()
    matrix = sparse.csr_array((np.ones(len(pairs)), places), (len(reviews), len(topics)))
    signs = np.array([SIGNS.get(topic.kind, 0) for topic in topics], int)
    counts, (sizes, margins) = matrix.sum(axis=0), np.full((2, len(topics)), np.nan)
    columns = np.flatnonzero((signs != 0) & (counts > 0))
    if rated and len(columns):
        with_stars = reviews["stars"].is_not_null()
        used = reviews.select("stars", "group_number", "words").filter(with_stars)
        effects = estimate_effects(
            matrix[with_stars.to_numpy()][:, columns], *(column.to_numpy() for column in used)
        )
        sizes[columns], margins[columns] = effects.sizes * signs[columns], effects.margins
    owners, agreement = mentions["topic"].to_numpy(), mentions["agreement"].to_numpy()
    shortfall = np.bincount(owners, _LEAST_AGREEMENT - agreement, len(topics))
    plausible = (shortfall <= 0) & ~(sizes + margins <= 0)
    return ((signs == 0) | (sizes > margins) | plausible) & (counts >= least_reviews(len(reviews)))


def _discover(
    reader: Reader, reviews: pl.DataFrame, given: list[Topic], rated: bool, seed: int
) -> list[Topic]:
    """Topics besides the given ones."""
    reviews = reviews.drop_nulls("stars") if rated else reviews
    signal = _signal(reviews, "stars" if rated else "lean")
    shuffled = np.random.default_rng(seed).permutation(len(reviews))
    sizes = reviews["text"].str.len_bytes().to_numpy()[shuffled].cumsum(dtype=np.int64)
    rows = np.sort(shuffled[: sizes.searchsorted(_SAMPLE_BYTES) + 1])
    texts = reviews["text"].gather(rows)
    sample = Sample(reader, texts.to_list(), reader.scan(texts, spans=True))
    # With many groups, their names hold ordinary nouns too.
    groups = reviews["group"].drop_nulls().value_counts(name="count")
    nouns = find_nouns(sample, groups.filter(pl.col("count") > len(reviews) / 30)["group"])
    view = reader.by_stem(sample.tokens)
    classes = classify_words(sample, nouns)
    phrases = mine_phrases(view, 2)

    found = []
    for kind in LIMITS:
        known = [topic for topic in given if topic.kind == kind]
        found += Search(sample, view, classes, signal[rows], kind).run(phrases, known)
    terms = [t for topic in given if topic.kind == ASPECT for t in topic.terms + topic.judged_terms]
    taken = set(spell_terms(reader, terms, as_nouns=True))
    spelled = spell_terms(reader, nouns.terms, as_nouns=True)
    fresh = [term for term, codes in zip(nouns.terms, spelled, strict=True) if codes not in taken]
    room = max(MOST_ASPECTS - sum(topic.kind == ASPECT for topic in given), 5)
    found += aspect_topics(reader, fresh, room)

    named = {topic.name: topic for topic in given}
    for topic in found:
        if topic.name in named and named[topic.name].kind != topic.kind:
            topic = replace(topic, name=f"{topic.name} ({topic.kind})")
        named.setdefault(topic.name, topic)
    return list(named.values())[len(given) :]


def _signal(reviews: pl.DataFrame, column: str) -> np.ndarray:
    """A column in standard units, less what the group and the length account for."""
    groups = pool_small(reviews["group_number"].to_numpy())
    values = within(reviews[column].to_numpy(), groups)
    lengths = within(np.log1p(reviews["words"].to_numpy().astype(float)), groups)
    values -= lengths * (lengths @ values) / max(lengths @ lengths, 1e-9)
    return values / max(values.std(), 1e-9)

"""`find_topics`: what reviews complain of, praise and ask for, and where they say so."""

from dataclasses import replace

import numpy as np
import polars as pl

from sentirule.aspects.model import AspectModel
from sentirule.insights.mentions import find_mentions
from sentirule.insights.terms.nouns import find_aspects
from sentirule.insights.terms.wording import Reader, wording_for
from sentirule.insights.themes.clauses import Clauses, read_clauses
from sentirule.insights.themes.discovery import LIMITS, Discovery, fewest_reviews
from sentirule.insights.themes.examples import Definition
from sentirule.insights.topics import ASPECT, Topic
from sentirule.loading import BUILT_IN, load
from sentirule.scoring.model import ScoringModel

_COVERED = 0.5  # of a found theme's clauses, by one given topic
_MUCH_OF = 0.35  # of the given topic's clauses
_SAME_EXAMPLES = 0.85  # a cosine


def find_topics(
    reviews: pl.DataFrame,
    given: list[Topic],
    language: str,
    model: ScoringModel,
    aspect_model: AspectModel | None,
    seed: int,
) -> tuple[list[Topic], pl.DataFrame]:
    """The given topics that are not dropped, then those found besides; and their mentions.

    The search takes no notice of the given topics, so a file that it wrote leaves nothing to add.

    Args:
        reviews: One row for each text, or each answer of a survey: `text`, `stars`, `date`,
            `group`, `language`, `slant` (null, "complaint", "praise" or "request"), and the
            model's `lean` (-1 to 1).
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
    if aspect_model is None and f"{language}-aspects" in BUILT_IN:
        aspect_model = load(f"{language}-aspects")
    clauses = read_clauses(reviews, language, model, aspect_model)
    reader, discovery = Reader(wording_for(language)), Discovery(clauses, reviews, seed)
    found = [topic for kind in LIMITS for topic in discovery.find(kind)]
    found += find_aspects(reader, reviews.filter(language=language), given, seed)
    found = _with_free_names(found, given)
    mentions = find_mentions(given, found, reviews, clauses, reader, aspect_model)

    topics = [*given, *found]
    unwanted = _known(mentions, topics, len(given), clauses) | _rare(mentions, topics, len(reviews))
    hidden = {topic.name for topic in given if topic.drop}
    hidden |= {topics[number].name for number in unwanted if number >= len(given)}
    hidden |= {topic.name for topic in found if topic.parent in hidden}
    is_kept = np.array([topic.name not in hidden for topic in topics], np.bool_)
    mentions = mentions.filter(is_kept[mentions["topic"].to_numpy()])
    numbers = pl.Series(np.cumsum(is_kept) - 1, dtype=pl.Int32).gather(mentions["topic"])
    kept = [topic for topic in topics if topic.name not in hidden]
    return kept, mentions.drop("clause").with_columns(topic=numbers)


def _with_free_names(found: list[Topic], given: list[Topic]) -> list[Topic]:
    """A name that is taken gets its topic's kind after it, and then a number."""
    taken = {topic.name.casefold() for topic in given}
    renamed: dict[tuple[str, str | None], str] = {}
    topics = []
    for topic in found:
        notes = ["", f" ({topic.kind})", *(f" ({n})" for n in range(2, len(taken) + 2))]
        name = next(topic.name + n for n in notes if (topic.name + n).casefold() not in taken)
        taken.add(name.casefold())
        renamed[topic.kind, topic.name] = name
        topics.append(replace(topic, name=name, parent=renamed.get((topic.kind, topic.parent))))
    return topics


def _rare(mentions: pl.DataFrame, topics: list[Topic], n_reviews: int) -> set[int]:
    """Themes that too few reviews mention, now that all are counted."""
    counts = dict(mentions.group_by("topic").agg(pl.col("review").n_unique()).iter_rows())
    return {
        number
        for number, topic in enumerate(topics)
        if counts.get(number, 0) < (1 if topic.kind == ASPECT else fewest_reviews(n_reviews))
    }


def _known(mentions: pl.DataFrame, topics: list[Topic], n_given: int, clauses: Clauses) -> set[int]:
    """Found themes that a given topic stands for. A small part of a large topic is still news."""
    pairs = mentions.select("clause", "topic").unique()
    sizes, is_given = dict(pairs["topic"].value_counts().iter_rows()), pl.col("topic") < n_given
    shared = pairs.filter(~is_given).join(pairs.filter(is_given), on="clause")
    known = set()
    for new, old, count in shared.group_by("topic", "topic_right").len().iter_rows():
        theme, topic = topics[new], topics[old]
        if theme.kind == topic.kind and theme.examples and count >= _COVERED * sizes[new]:
            if topic.examples and count < _MUCH_OF * sizes[old]:
                centres = (Definition.of_topic(each, clauses).centres for each in (theme, topic))
                if (next(centres) @ next(centres).T).max(axis=1).mean() < _SAME_EXAMPLES:
                    continue
            known.add(new)
    return known

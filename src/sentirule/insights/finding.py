"""`find_topics`: what reviews complain of, praise and ask for, and where they say so."""

from dataclasses import replace

import numpy as np
import polars as pl

from sentirule.aspects.model import AspectModel
from sentirule.insights.mentions import find_mentions
from sentirule.insights.terms.nouns import find_aspects
from sentirule.insights.terms.occurrences import find_occurrences
from sentirule.insights.terms.wording import Reader, wording_for
from sentirule.insights.themes.discovery import LIMITS, Discovery, fewest_reviews
from sentirule.insights.themes.examples import Definition, define
from sentirule.insights.themes.reading import FileReader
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
    examples = [text for topic in given for text in topic.examples]
    file = FileReader(reviews, language, model, aspect_model, examples, seed)
    discovery, reader = Discovery(file), Reader(wording_for(language))
    found = [topic for kind in LIMITS for topic in discovery.find(kind)]
    texts = file.sample.filter(language=language)["text"]
    found = _with_free_names(found + find_aspects(reader, texts, file.group_names, given), given)

    topics = [*given, *found]
    definitions = define(topics, file)
    rivals = [dict(enumerate(given)), dict(enumerate(found, len(given)))]
    occurrences = find_occurrences(reader, reviews["text"], rivals)
    mentions = find_mentions(topics, definitions, occurrences, file)

    unwanted = _known(mentions, topics, definitions, len(given)) | _rare(
        mentions, topics, len(reviews)
    )
    hidden = {topic.name for topic in given if topic.drop}
    hidden |= {topics[number].name for number in unwanted if number >= len(given)}
    hidden |= {topic.name for topic in found if topic.parent in hidden}
    is_kept = np.array([topic.name not in hidden for topic in topics], np.bool_)
    mentions = mentions.drop("clause").filter(is_kept[mentions["topic"].to_numpy()])
    numbers = pl.Series(np.cumsum(is_kept) - 1, dtype=pl.Int32).gather(mentions["topic"])
    kept = [topic for topic in topics if topic.name not in hidden]
    return kept, mentions.with_columns(topic=numbers)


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


def _known(
    mentions: pl.DataFrame, topics: list[Topic], definitions: list[Definition], n_given: int
) -> set[int]:
    """Found themes that a given topic stands for. A small part of a large topic is still news."""
    if not n_given:
        return set()
    pairs = mentions.select("review", "clause", "topic").unique()
    sizes, is_given = dict(pairs["topic"].value_counts().iter_rows()), pl.col("topic") < n_given
    shared = pairs.filter(~is_given).join(pairs.filter(is_given), on=["review", "clause"])

    def stands_for(old: int, new: int, count: int) -> bool:
        if topics[new].kind != topics[old].kind or not topics[new].examples:
            return False
        if count < _COVERED * sizes[new]:
            return False
        if not topics[old].examples or count >= _MUCH_OF * sizes[old]:
            return True
        cosines = definitions[new].centres @ definitions[old].centres.T
        return bool(cosines.max(axis=1).mean() >= _SAME_EXAMPLES)

    counts = shared.group_by("topic_right", "topic").len()
    return {new for old, new, count in counts.iter_rows() if stands_for(old, new, count)}

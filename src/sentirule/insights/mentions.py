"""Where each topic is mentioned, going by its definition alone."""

import numpy as np
import polars as pl
from scipy.special import expit

from sentirule.aspects.model import AspectModel
from sentirule.insights.polarity import POLARITIES
from sentirule.insights.terms.mentions import match_terms
from sentirule.insights.terms.wording import Reader
from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.examples import are_excluded, match_examples
from sentirule.insights.themes.stances import ASKS
from sentirule.insights.topics import PRAISE, PROBLEM, REQUEST, Topic
from sentirule.text.buffers import as_column

_POLARITY_OF_KIND = {PROBLEM: "negative", PRAISE: "positive", REQUEST: "neutral"}
_SIDES = POLARITIES.categories.to_list()


def find_mentions(
    given: list[Topic],
    found: list[Topic],
    reviews: pl.DataFrame,
    clauses: Clauses,
    reader: Reader,
    aspect_model: AspectModel | None,
) -> pl.DataFrame:
    """The mentions of the given topics and then the found ones, numbered as one list."""
    topics = [*given, *found]
    rivals = [dict(enumerate(given)), dict(enumerate(found, len(given)))]
    by_terms = match_terms(reader, as_column(reviews["text"]), rivals, aspect_model)
    by_terms = by_terms.with_columns(
        clause=clauses.holding(by_terms["review"].to_numpy(), by_terms["start"].to_numpy()),
        marks=pl.concat_arr("start", "end").reshape((-1, 1, 2)).cast(pl.List(pl.List(pl.Int32))),
    )
    by_terms = by_terms.filter(~are_excluded(by_terms, topics, clauses))
    # The aspect model cannot see the question, under which a bare "breakfast" may be a complaint.
    unslanted = reviews["slant"].is_null().gather(by_terms["review"])
    by_terms = by_terms.with_columns(pl.when(unslanted).then(side).alias(side) for side in _SIDES)
    by_terms = _with_polarity(by_terms, topics, clauses)
    by_examples = match_examples(clauses, topics).join(by_terms, ["clause", "topic"], "anti")
    mentions = pl.concat([by_terms, _with_polarity(by_examples, topics, clauses)], how="diagonal")
    mentions = _within_parents(mentions, topics).sort("review", "start", "end", "topic")
    quote_start, quote_end = clauses.sentences(mentions["clause"].to_numpy())
    return mentions.with_columns(
        quote_start=pl.min_horizontal("start", pl.Series(quote_start)),
        quote_end=pl.max_horizontal("end", pl.Series(quote_end)),
    )


def _with_polarity(found: pl.DataFrame, topics: list[Topic], clauses: Clauses) -> pl.DataFrame:
    """A problem is negative and praise positive. An aspect is whatever its mention is judged."""
    at = found["clause"].to_numpy()
    negative, positive = expit(clauses.odds[at, :ASKS]).T
    chances = np.column_stack([negative, (1 - negative - positive).clip(min=0), positive])
    if set(_SIDES) <= set(found.columns):
        by_model = found.select(_SIDES).to_numpy()
        is_judged = ~np.isnan(by_model[:, 0]) & (clauses.languages[at] == 0)
        chances[is_judged] = by_model[is_judged]
    fixed = [
        _SIDES.index(_POLARITY_OF_KIND[t.kind]) if t.kind in _POLARITY_OF_KIND else -1
        for t in topics
    ]
    fixed_sides, verdicts = np.array(fixed, int)[found["topic"].to_numpy()], chances.argmax(axis=1)
    sides = np.where(fixed_sides < 0, verdicts, fixed_sides)
    if "agreement" not in found:
        found = found.with_columns(agreement=chances[np.arange(len(found)), sides].astype("f4"))
    is_polar = pl.Series(sides != _SIDES.index("neutral"))
    return (
        found.with_columns(
            polarity=pl.Series(_SIDES, dtype=POLARITIES).gather(sides),
        )
        .filter(~pl.col("judged") | ~is_polar | pl.Series(verdicts == sides))
        .drop("judged", *_SIDES, strict=False)
    )


def _within_parents(mentions: pl.DataFrame, topics: list[Topic]) -> pl.DataFrame:
    """A narrower topic only picks among its broad one's mentions, so it never changes them."""
    numbers = {topic.name: number for number, topic in enumerate(topics)}
    parents = pl.Series([numbers.get(topic.parent or "") for topic in topics], dtype=pl.Int32)
    place = pl.col("clause") * len(topics)
    inside = (place + parents.gather(mentions["topic"])).is_in((place + pl.col("topic")).implode())
    return mentions.filter(inside.fill_null(True))

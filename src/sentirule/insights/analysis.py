"""`analyze`: from reviews to the numbers of the report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.insights import comparison, summary
from sentirule.insights.comparison import Side
from sentirule.insights.contradictions import find_contradictions
from sentirule.insights.costs import is_rated
from sentirule.insights.finding import find_topics
from sentirule.insights.periods import (
    IMPORT_DAY,
    STRAY,
    UNITS,
    Calendar,
    doubt_dates,
    make_calendar,
)
from sentirule.insights.screening import (
    AGREE,
    UNCHECKED,
    judge_stars,
    polar_by_stars,
    screen,
    with_polarity,
)
from sentirule.insights.sentiment import LEARNED, Sentiment, open_aspect_model, read_sentiment
from sentirule.insights.tagging import (
    answers_of,
    carried_over,
    is_survey,
    mention_matrix,
    place_mentions,
)
from sentirule.insights.topics import PROBLEM, Topic, read_topics
from sentirule.insights.trends import find_trends
from sentirule.io.folders import Location
from sentirule.io.ledger import Ledger
from sentirule.reviews.dataset import Dataset, read_dataset

_REVIEW_COLUMNS = "row text stars date group sentiment lean polarity period unexplained language"
_MENTION_COLUMNS = "start end polarity term agreement quote_start quote_end marks question"


@dataclass(frozen=True, repr=False)
class Analysis:
    """The report's numbers. `row` counts the input's rows from 0. docs/report.md has the columns.

    Attributes:
        topics: Problems, requests, praise and aspects, the weightiest of each kind first.
        mentions: Every mention of a topic.
        tags: Each pair of a `row` and a `topic` that it mentions, once.
        trends: Each topic's test for a change. It is empty if the dates allow none.
        changes: Each change that was found, with what the groups have to do with it.
        periods: Volume and sentiment over time.
        groups: The same by product, place or version.
        comparison: Each topic before and after, if `compare` or `baseline` was given.
        rows: Every row of the input, and what the report made of it.
        answers: Each answer of a survey, with its question. It is empty for other files.
        health: The account of the rows, and how far the numbers can be trusted.
        definitions: The topics as `topics.toml` holds them.
    """

    topics: pl.DataFrame
    mentions: pl.DataFrame
    tags: pl.DataFrame
    trends: pl.DataFrame
    changes: pl.DataFrame
    periods: pl.DataFrame
    groups: pl.DataFrame
    comparison: pl.DataFrame | None
    rows: pl.DataFrame
    answers: pl.DataFrame
    health: dict[str, Any]
    definitions: list[Topic]
    dataset: Dataset
    ledger: Ledger
    seed: int

    @cached_property
    def reviews(self) -> pl.DataFrame:
        """The reviews whose text was used."""
        return self.rows.filter("read").select(_REVIEW_COLUMNS.split())

    @cached_property
    def set_aside(self) -> pl.DataFrame:
        """The other rows, each with the reason."""
        return self.rows.drop_nulls("set_aside").select("row", "text", reason="set_aside")

    @cached_property
    def contradictions(self) -> pl.DataFrame:
        """Reviews whose text says the opposite of their stars, found on first use."""
        problems = self.tags.join(self.topics.filter(kind=PROBLEM), on="topic", how="semi")
        reviews = self.reviews if self.health["stars"] == AGREE else self.reviews.clear()
        # A model that was learned from this file's stars needs no second opinion from them.
        language = None if self.health["model"] == LEARNED else self.health["language"]
        return find_contradictions(reviews, problems["row"], language, self.seed)

    def topics_by(self, column: str) -> pl.DataFrame:
        """How many reviews mention each topic, by "group", "period", "language" or "question"."""
        if column not in ("group", "period", "language", "question"):
            raise InputError("Topics are counted by group, period, language or question.")
        if column == "question":
            tags = self.mentions.select("row", "topic", pl.col("question").cast(pl.String))
            tags = tags.drop_nulls().unique()
            return summary.topics_by(column, self.answers, tags, self.topics)
        tags = self.tags.with_columns(self.rows[column].gather(self.tags["row"]))
        return summary.topics_by(column, self.reviews, tags, self.topics)

    def __repr__(self) -> str:
        return f"<Analysis: {len(self.topics)} topics in {len(self.reviews):,} reviews>"


def analyze(
    reviews: object,
    *,
    topics: Location | None = None,
    language: str = "auto",
    model: object = None,
    aspect_model: object = None,
    overrides: Location | None = None,
    period: str | None = None,
    compare: str | None = None,
    baseline: object = None,
    seed: int = 0,
    **reading: Any,
) -> Analysis:
    """Find what reviews complain of and praise, what that costs in stars, and what has changed.

    Args:
        reviews: A file, a column of texts, or a Polars, pandas or Arrow table like that of
            `read_reviews`: `text` and, if known, `stars` (1 to 5), `date` and `group`.
        topics: A `topics.toml` to apply. Topics found besides are marked `new`.
        language: The code of the reviews' language, or "auto" for each row's own.
        model: A sentiment model, or its name or path. By default, the built-in ones or, for
            another language, one learned from the file's stars.
        aspect_model: The same for the model that judges mentions.
        overrides: A table of corrections to a named or saved sentiment model, as for `load`.
        period: "day", "week", "month", "quarter" or "year". By default it suits the dates.
        compare: A period to compare with the one before ("2025-12", "latest"), or two periods.
        baseline: Earlier reviews to compare with, in any form that `reviews` may have.
        seed: Chooses the folds, and the sample of a large file in which topics are looked for.
        **reading: `text`, `rating`, `date`, `group`, `scale` and the other options of
            `read_reviews`, and `keep_repeats`.
    """
    if period not in (None, *UNITS):
        raise InputError(f"--period must be one of {', '.join(UNITS)}, not {period!r}.")
    if compare is not None and baseline is not None:
        raise InputError("Give either --compare, for two periods, or --baseline, for two files.")
    spans = None if compare is None else comparison.parse_spans(compare)
    given, stated_language = ([], None) if topics is None else read_topics(topics)
    dataset = read_dataset(reviews, **reading)
    pa.default_memory_pool().release_unused()  # reading leaves as much behind as the file holds
    sentiment, judged = read_sentiment(
        dataset.rows, language, model, overrides, stated_language, seed
    )
    language = sentiment.language
    if stated_language not in (None, language):
        raise InputError(
            f"{topics} is for the language {stated_language!r}, and the reviews are read as "
            f"{language!r}. Use another topics file, or set --language."
        )
    judge = None if aspect_model is None else open_aspect_model(aspect_model, language)

    rows, ledger = screen(dataset, judged)
    # Under a heading such as "cons", the words alone do not show how pleased someone was.
    slanted = any(question.slant for question in dataset.questions)
    stars = UNCHECKED if slanted else judge_stars(rows)
    trusted = slanted or stars == AGREE
    rows, calendar = _with_periods(with_polarity(rows, trusted), period)
    counted = rows.filter("counted")
    sides = None if spans is None else comparison.spans_to_compare(spans, calendar, counted)
    answers = searched = answers_of(dataset, rows, sentiment, trusted)
    if baseline is not None:
        old = read_dataset(baseline, **reading)
        earlier, earlier_answers = _read_earlier(old, sentiment, trusted, len(rows))
        sides = _two_files(earlier, counted)
        # Topics are found in both files at once, so that each means the same in both.
        searched = pl.concat([answers, earlier_answers])

    found, located = find_topics(searched, given, language, sentiment.model, judge, seed)
    pa.default_memory_pool().release_unused()
    everywhere = place_mentions(located, searched)
    mentions = everywhere if baseline is None else everywhere.filter(pl.col("row") < len(rows))
    mentioned = mention_matrix(mentions, counted["row"], len(found))
    rated = trusted and is_rated(counted.filter("read")["stars"])
    table = summary.with_costs(summary.count_topics(found, mentions), mentioned, counted, rated)
    trends = find_trends(counted, table, mentioned)
    ranked = summary.rank_topics(table, int(rows["read"].sum()), trends.now)
    compared = None if sides is None else comparison.compare(ranked, everywhere, *sides)

    problems = counted["row"].filter(mentioned @ (table["kind"] == PROBLEM).to_numpy() > 0)
    in_no_problem = pl.col("read") & ~pl.col("row").is_in(problems.implode())
    rows = rows.with_columns(unexplained=in_no_problem & (pl.col("polarity") == "negative"))
    known = {topic.name for topic in given}
    health = {
        **ledger.as_dict(),
        **_health(rows),
        "language": language,
        "model": sentiment.origin,
        "period": calendar.unit,
        "present_since": trends.present_since and trends.present_since.isoformat(),
        "stars": stars,
        "ranked_by": "stars" if rated else "mentions",
        "comparison": None if sides is None else [side.describe() for side in sides],
    }
    cells = mentioned.tocoo()
    return Analysis(
        topics=ranked.drop("number").with_columns(
            new=~pl.col("topic").is_in(list(known)) & (topics is not None)
        ),
        mentions=mentions.select(
            "row", table["topic"].gather(mentions["number"]), *_MENTION_COLUMNS.split()
        ),
        tags=pl.DataFrame([counted["row"].gather(cells.row), table["topic"].gather(cells.col)]),
        trends=trends.tests,
        changes=trends.changes,
        periods=summary.period_table(counted, calendar.periods),
        groups=summary.group_table(counted),
        comparison=compared,
        rows=rows.drop("words", "group_number"),
        answers=answers.filter(is_survey(dataset)).select(
            "row", "question", "slant", "sentiment", "text", start="offset"
        ),
        health=health,
        definitions=given + [found[n] for n in ranked["number"] if found[n].name not in known],
        dataset=dataset,
        ledger=ledger,
        seed=seed,
    )


def _with_periods(rows: pl.DataFrame, unit: str | None) -> tuple[pl.DataFrame, Calendar]:
    """Add each row's `period`, or else the `date_problem` that keeps it from having one."""
    dates = rows["date"].set(~rows["counted"], None)
    doubts = doubt_dates(dates, rows["polarity"] == "negative")
    dates = dates.set(doubts.is_not_null(), None)
    calendar = make_calendar(dates, unit)
    problem = pl.coalesce(pl.col("date_problem").cast(pl.String), doubts)
    return rows.with_columns(period=calendar.period_of(dates), date_problem=problem), calendar


def _read_earlier(
    dataset: Dataset, sentiment: Sentiment, trusted: bool, first_row: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """An earlier file's reviews and answers, numbered on from this file's rows."""
    rows, _ = screen(dataset, sentiment.read(dataset.rows["text"]))
    rows, renumbered = with_polarity(rows, trusted), pl.col("row") + first_row
    answers = answers_of(dataset, rows, sentiment, trusted)
    return rows.filter("counted").with_columns(renumbered), answers.with_columns(renumbered)


def _two_files(earlier: pl.DataFrame, reviews: pl.DataFrame) -> list[Side]:
    fresh = reviews.filter(~carried_over(reviews, earlier))
    if not fresh["read"].any():
        raise InputError(
            "The --baseline file has every review that this one has. Give an older one."
        )
    name = "this file" if len(fresh) == len(reviews) else "the reviews added since"
    return [Side("the earlier file", earlier), Side(name, fresh)]


def _health(rows: pl.DataFrame) -> dict[str, object]:
    counted, read = rows.filter("counted"), rows.filter("read")
    polar, bunched = polar_by_stars(read), counted.filter(date_problem=IMPORT_DAY)["date"]
    languages = (
        read["language"].value_counts(name="count").sort("count", "language", descending=True)
    )
    return {
        "counted": len(counted),
        "undated": counted["date"].null_count(),
        **({"bunched_date": str(bunched[0]), "bunched": len(bunched)} if len(bunched) else {}),
        "stray_dates": len(counted.filter(date_problem=STRAY)),
        "pooled": summary.in_small_groups(counted),
        "languages": dict(languages.iter_rows()),
        "compared": len(polar),
        "agreeing": int((polar["sentiment"] == polar["polarity"]).sum()),
        "negative": int((read["polarity"] == "negative").sum()),
        "unexplained": int(read["unexplained"].sum()),
    }

"""`analyze`: from reviews to the numbers of the report."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from sentirule.errors import InputError
from sentirule.insights.costs import MIN_GROUP, is_rated
from sentirule.insights.finding import find_topics
from sentirule.insights.screening import as_frame, find_contradictions, polar_by_stars, screen
from sentirule.insights.summary import breakdown, mention_matrix, topic_table
from sentirule.insights.topics import OVERALL, PROBLEM, Topic, read_topics
from sentirule.insights.trends import find_trends, to_periods
from sentirule.loading import LANGUAGES, language_for, load
from sentirule.scoring.model import ScoringModel

Location = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Analysis:
    """The report's numbers. `row` counts the input's rows from 0. docs/report.md has the columns.

    Attributes:
        topics: Problems, praise and aspects, the weightiest of each kind first.
        mentions: Every mention of a topic.
        trends: Each topic's test for a rise or fall. It is empty if the dates allow none.
        periods: Volume and sentiment over time.
        groups: The same by product, place or version.
        reviews: The reviews that were used.
        set_aside: Those that were not, each with the reason.
        health: The account of the rows, and how far the numbers can be trusted.
        definitions: The topics as `topics.toml` holds them.
    """

    topics: pl.DataFrame
    mentions: pl.DataFrame
    trends: pl.DataFrame
    periods: pl.DataFrame
    groups: pl.DataFrame
    reviews: pl.DataFrame
    set_aside: pl.DataFrame
    health: dict[str, Any]
    definitions: list[Topic]
    seed: int

    @cached_property
    def contradictions(self) -> pl.DataFrame:
        """Reviews whose text says the opposite of their stars, found on first use."""
        problems = self.mentions.join(self.topics.filter(kind=PROBLEM), on="topic", how="semi")
        return find_contradictions(
            self.reviews, problems["row"], self.health["language"], self.seed
        )

    def __repr__(self) -> str:
        return f"<Analysis: {len(self.topics)} topics in {len(self.reviews):,} reviews>"


def analyze(
    reviews: Any,
    *,
    topics: Location | None = None,
    language: str = "auto",
    model: Any = None,
    aspect_model: Any = None,
    overrides: Location | None = None,
    seed: int = 0,
) -> Analysis:
    """Find what reviews complain of and praise, what that costs in stars, and what has changed.

    Args:
        reviews: A file, a column of texts, or a Polars, pandas or Arrow table like that of
            `read_reviews`: `text` and, if known, `stars` (1 to 5), `date` and `group`.
        topics: A `topics.toml` to apply. Topics found besides are marked `new`.
        language: "en", "es" or "auto".
        model: A sentiment model, or its name or path. By default, the built-in one.
        aspect_model: The same for the model that judges mentions.
        overrides: A table of corrections to a named or saved sentiment model, as for `load`.
        seed: Chooses the folds, and the sample of a large file in which topics are looked for.
    """
    given, stated_language = ([], None) if topics is None else read_topics(topics)
    frame, ledger = as_frame(reviews)
    language = language_for(frame["text"], language)
    if stated_language not in (None, language):
        raise InputError(
            f"{topics} is for the language {stated_language!r}, and the reviews are read as "
            f"{language!r}. Use another topics file, or set --language."
        )
    model = load(model or language, overrides) if overrides else model or language
    model = _open(model, language, for_aspects=False)
    aspect_model = aspect_model and _open(aspect_model, language, for_aspects=True)

    used, set_aside = screen(frame, model, ledger)
    periods, unit, date_notes = to_periods(used["date"])
    used = used.with_columns(
        period=periods,
        group_number=pl.col("group").rank("dense").fill_null(0).cast(pl.Int64),
        slant=pl.lit(None, pl.String),
    )
    rated = is_rated(used["stars"])

    kept = [topic for topic in given if not topic.drop]
    found, mentions = find_topics(used, given, language, model, aspect_model, seed)
    table = topic_table(found, mentions, used, rated)

    complaints = mentions.filter(pl.col("polarity") == "negative")["review"]
    explained = pl.Series(np.bincount(complaints.to_numpy(), minlength=len(used)) > 0)
    used = used.with_columns(unexplained=(pl.col("polarity") == "negative") & ~explained)
    polar = polar_by_stars(used)
    small = used.select(pl.len().over("group") < MIN_GROUP).to_series()
    health = {
        **ledger.as_dict(),
        **date_notes,
        "pooled": int((used["group"].is_not_null() & small).sum()),
        "language": language,
        "period": unit,
        "ranked_by": "stars" if rated else "mentions",
        "compared": len(polar),
        "agreeing": int((polar["sentiment"] == polar["polarity"]).sum()),
        "negative": int((used["polarity"] == "negative").sum()),
        "unexplained": int(used["unexplained"].sum()),
    }
    names = pl.Series([topic.name for topic in found], dtype=pl.String)
    numbers = table["number"].to_list()
    return Analysis(
        topics=table.with_columns(new=(pl.col("number") >= len(kept)) & (topics is not None)).drop(
            "number"
        ),
        mentions=mentions.select(
            used["row"].gather(mentions["review"]),
            names.gather(mentions["topic"]).alias("topic"),
            *("start", "end", "polarity", "term", "agreement", "quote_start", "quote_end"),
        ),
        trends=_trends(table, mention_matrix(mentions, len(used), len(found))[:, numbers], used),
        periods=breakdown(used, "period"),
        groups=breakdown(used, "group").sort("reviews", descending=True, maintain_order=True),
        seed=seed,
        reviews=used.select("row", pl.exclude("row", "words", "group_number", "slant")),
        set_aside=set_aside,
        health=health,
        definitions=given + [found[number] for number in numbers if number >= len(kept)],
    )


def _open(model: Any, language: str, for_aspects: bool) -> Any:
    opened = (
        load(model) if isinstance(model, str | os.PathLike) else getattr(model, "model_", model)
    )
    if isinstance(opened, ScoringModel) == for_aspects:
        raise InputError(
            "--model takes a model of whole texts, and --aspect-model one from "
            "`sentirule aspects train`. Check that they are not swapped."
        )
    own = opened.language.code
    if own in LANGUAGES and own != language:
        raise InputError(
            f"{'--aspect-model' if for_aspects else '--model'} is for the language "
            f"{own!r}, and the reviews are read as {language!r}. Leave it out, or set "
            "--language."
        )
    return opened


def _trends(table: pl.DataFrame, mentioned: Any, reviews: pl.DataFrame) -> pl.DataFrame:
    negative = (reviews["polarity"] == "negative").to_numpy()[:, None].astype(float)
    matrix = sparse.hstack([mentioned, sparse.csr_array(negative)], format="csr")
    # A problem on the rise matters most, so problems get most of the allowance for error.
    priorities = np.append(np.where(table["kind"] == PROBLEM, 4.0, 1.0), 4.0)
    return find_trends(matrix, [*table["topic"], OVERALL], priorities, reviews)

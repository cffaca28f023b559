"""From mentions to the tables of topics, periods and groups."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import stdtrit

from sentirule.insights.costs import estimate_effects
from sentirule.insights.topics import ASPECT, KINDS, PRAISE, Topic

_SIDES = ("negative", "neutral", "positive")


def mention_matrix(mentions: pl.DataFrame, n_reviews: int, n_topics: int) -> Any:
    """Sparse, reviews by topics: 1 where the review mentions the topic."""
    pairs = mentions.select("review", "topic").unique()
    places = pairs["review"].to_numpy(), pairs["topic"].to_numpy()
    return sparse.csr_array((np.ones(len(pairs)), places), (n_reviews, n_topics))


def topic_table(
    topics: list[Topic], mentions: pl.DataFrame, reviews: pl.DataFrame, rated: bool
) -> pl.DataFrame:
    """One row for each topic, with its `number`, and the weightiest of each kind first."""
    counts = mentions.group_by(number="topic").agg(
        pl.col("review").n_unique().alias("reviews"),
        *(pl.col("review").filter(polarity=side).n_unique().alias(side) for side in _SIDES),
    )
    terms = (
        mentions.group_by("topic", "term")
        .len()
        .sort("len", "term", descending=[True, False])
        .group_by(number="topic")
        .agg(terms=pl.col("term").cast(pl.String))
    )
    table = (
        pl.DataFrame(
            [(number, topic.name, topic.kind) for number, topic in enumerate(topics)],
            {"number": pl.Int32, "topic": pl.String, "kind": pl.String},
            orient="row",
        )
        .join(terms, on="number", how="left", maintain_order="left")
        .join(counts, on="number", how="left", maintain_order="left")
        .with_columns(
            pl.col("reviews", *_SIDES).fill_null(0).cast(pl.Int64), pl.col("terms").fill_null([])
        )
    )
    table = table.with_columns(**_costs(table, mentions, reviews, rated))
    weight = pl.when(pl.col("kind") == PRAISE).then(-1).otherwise(1) * pl.col("stars_lost")
    return table.sort(
        pl.col("kind").cast(pl.Enum(KINDS)),
        -weight,
        -pl.col("reviews"),
        "number",
        nulls_last=True,
    )


def _costs(
    table: pl.DataFrame, mentions: pl.DataFrame, reviews: pl.DataFrame, rated: bool
) -> dict[str, pl.Series]:
    costs, margins, shares = np.full((3, len(table)), np.nan)
    columns = np.flatnonzero((table["kind"] != ASPECT) & (table["reviews"] > 0))
    if rated and len(columns):
        with_stars = reviews["stars"].is_not_null()
        matrix = mention_matrix(mentions, len(reviews), len(table))
        matrix = matrix[with_stars.to_numpy()][:, columns]
        used = reviews.select("stars", "group_number", "words").filter(with_stars)
        effects = estimate_effects(matrix, *(column.to_numpy() for column in used))
        costs[columns], margins[columns] = -effects.sizes, effects.margins
        shares[columns] = matrix.mean(axis=0)
    values = {
        "stars_lost": costs * shares,
        "low": (costs - margins) * shares,
        "high": (costs + margins) * shares,
        "cost": costs,
        "cost_low": costs - margins,
        "cost_high": costs + margins,
    }
    return {name: pl.Series(column).fill_nan(None) for name, column in values.items()}


def breakdown(reviews: pl.DataFrame, column: str) -> pl.DataFrame:
    """Reviews of each polarity, and the mean of the stars with its 95% interval, by a column."""
    table = (
        reviews.drop_nulls(column)
        .group_by(column)
        .agg(
            pl.len().alias("reviews"),
            *((pl.col("polarity") == side).sum().alias(side) for side in _SIDES),
            stars=pl.col("stars").mean(),
            error=pl.col("stars").std() / pl.col("stars").count().sqrt(),
            rated=pl.col("stars").count(),
        )
        .sort(column)
    )
    quantiles = stdtrit(np.maximum(table["rated"].to_numpy(), 2) - 1.0, 0.975)
    margin = pl.col("error") * pl.Series(quantiles)
    return table.with_columns(
        pl.col("reviews", *_SIDES).cast(pl.Int64),
        low=(pl.col("stars") - margin).clip(1, 5),
        high=(pl.col("stars") + margin).clip(1, 5),
    ).drop("error", "rated")

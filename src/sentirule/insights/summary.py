"""From mentions to the tables of topics, periods and groups."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import stdtrit

from sentirule.insights.costs import MIN_GROUP, estimate_effects, pool_floored
from sentirule.insights.tagging import mention_matrix
from sentirule.insights.topics import ASPECT, PRAISE, PROBLEM, REQUEST, Topic

SIDES = ("negative", "neutral", "positive")
_DIGITS = 9  # the later ones depend on the order of the topics
_KIND_ORDER = pl.Enum([PROBLEM, REQUEST, PRAISE, ASPECT])


def count_topics(topics: list[Topic], mentions: pl.DataFrame) -> pl.DataFrame:
    """One row for each topic, in order: its reviews, and those with a mention of each polarity."""
    pairs, rows = mentions.select("row", "number"), mentions["row"].unique().sort()
    chosen = {"reviews": pairs} | {s: pairs.filter(mentions["polarity"] == s) for s in SIDES}
    counts = {
        name: mention_matrix(some, rows, len(topics)).count_nonzero(axis=0).astype(np.int64)
        for name, some in chosen.items()
    }
    terms = (
        mentions.select("number", "term")
        .drop_nulls()
        .group_by("number", "term")
        .len()
        .sort("len", "term", descending=[True, False])
        .group_by("number")
        .agg(terms=pl.col("term").cast(pl.String))
    )
    names = {topic.name for topic in topics}
    return (
        pl.DataFrame(
            [
                (number, topic.name, topic.kind, topic.parent if topic.parent in names else None)
                for number, topic in enumerate(topics)
            ],
            {"number": pl.Int32, "topic": pl.String, "kind": pl.String, "parent": pl.String},
            orient="row",
        )
        .join(terms, on="number", how="left", maintain_order="left")
        .with_columns(pl.col("terms").fill_null([]), **counts)
    )


def with_costs(
    table: pl.DataFrame, mentioned: sparse.csc_array, reviews: pl.DataFrame, rated: bool
) -> pl.DataFrame:
    """Add what each problem and praise does to the rating. Narrower topics are in their parents.

    Problems are measured without holding praise equal, since people who meet no problem praise.
    """
    measured = table["parent"].is_null() & (table["reviews"] > 0) & rated
    problems, praise = (np.flatnonzero(measured & (table["kind"] == k)) for k in (PROBLEM, PRAISE))
    has_stars = reviews["read"] & reviews["stars"].is_not_null()
    used, matrix = reviews.filter(has_stars), mentioned[has_stars.to_numpy()]

    def cost_columns(measure: str, prefix: str) -> dict[str, pl.Series]:
        costs, margins = np.full((2, len(table)), np.nan)
        stars, values, lengths = (used[name].to_numpy() for name in ("stars", measure, "words"))
        for own, held_equal in ((problems, problems[:0]), (praise, problems)):
            if not len(own):
                continue
            complaining = matrix[:, problems].sum(axis=1) > 0
            groups = pool_floored(used["group_number"].to_numpy(), stars, complaining)
            # A topic of every review of its groups can be measured only against other groups.
            for compared in (groups, np.zeros_like(groups)):
                if len(unknown := np.flatnonzero(np.isnan(costs[own]))):
                    design = matrix[:, np.append(own, held_equal)]
                    effects = estimate_effects(design, values, compared, lengths)
                    costs[own[unknown]] = -effects.sizes[unknown]
                    margins[own[unknown]] = effects.margins[unknown]
        found = {"cost": costs, "cost_low": costs - margins, "cost_high": costs + margins}
        return {
            prefix + name: pl.Series(column).fill_nan(None).round(_DIGITS)
            for name, column in found.items()
        }

    share = pl.Series(matrix.sum(axis=0) / max(len(used), 1))
    costs = cost_columns("stars", "")
    lost = dict(zip(("stars_lost", "low", "high"), costs.values(), strict=True))
    return table.with_columns(
        **{name: cost * share for name, cost in lost.items()},
        **costs,
        **(cost_columns("nps", "nps_") if reviews["nps"].count() else {}),
    )


def rank_topics(table: pl.DataFrame, n_read: int, now: dict[str, float]) -> pl.DataFrame:
    """Of each kind, the broad topics by their present weight, and then the narrower ones."""
    share = pl.col("reviews") / n_read
    cost = pl.col("nps_cost" if "nps_cost" in table.columns else "cost")
    present = pl.col("topic").replace_strict(now, default=share, return_dtype=pl.Float64)
    sign = pl.when(pl.col("kind") == PRAISE).then(-1).otherwise(1)
    return table.with_columns(share=share, share_now=present).sort(
        pl.col("kind").cast(_KIND_ORDER),
        pl.col("parent").is_not_null(),
        -sign * cost * pl.col("share_now"),
        -pl.when(pl.col("kind") == ASPECT).then("share").otherwise("share_now"),
        "topic",
        nulls_last=True,
    )


def breakdown(reviews: pl.DataFrame, column: str) -> pl.DataFrame:
    """By a column: reviews of each polarity, and the mean of the stars with its 95% interval.

    `reviews` counts ratings without a text too, and `with_text` does not.
    """
    table = (
        reviews.group_by(column)
        .agg(
            pl.len().alias("reviews"),
            *((pl.col("polarity") == side).sum().alias(side) for side in SIDES),
            stars=pl.col("stars").mean(),
            error=pl.col("stars").std() / pl.col("stars").count().sqrt(),
            with_text=pl.col("read").sum(),
            rated=pl.col("stars").count(),
            **({"nps": pl.col("nps").mean()} if reviews["nps"].count() else {}),
        )
        .sort(column, nulls_last=True)
    )
    quantiles = stdtrit(np.maximum(table["rated"].to_numpy(), 2) - 1.0, 0.975)
    margin = pl.col("error") * pl.Series(quantiles)
    return table.with_columns(
        pl.col("reviews", *SIDES, "with_text", "rated").cast(pl.Int64),
        low=(pl.col("stars") - margin).clip(1, 5),
        high=(pl.col("stars") + margin).clip(1, 5),
    ).drop("error")


def period_table(reviews: pl.DataFrame, periods: pl.DataFrame) -> pl.DataFrame:
    """The breakdown for every period, with the empty ones."""
    table = periods.join(breakdown(reviews, "period"), "period", "left", maintain_order="left")
    return table.with_columns(pl.col(pl.Int64).fill_null(0))


def group_table(reviews: pl.DataFrame) -> pl.DataFrame:
    """The largest first. Reviews with no group are a group too, unless all have none."""
    table = breakdown(reviews, "group").sort("reviews", descending=True, maintain_order=True)
    return table if reviews["group"].count() else table.clear()


def in_small_groups(reviews: pl.DataFrame) -> int:
    small = pl.col("group").is_not_null() & (pl.len().over("group") < MIN_GROUP)
    return reviews.select(small.sum()).item()


def topics_by(
    column: str, texts: pl.DataFrame, tags: pl.DataFrame, topics: pl.DataFrame
) -> pl.DataFrame:
    """For each value of a column of `texts`, how many of its reviews mention each topic."""
    counts = tags.group_by(column, "topic").agg(reviews=pl.len().cast(int))
    totals = texts.group_by(column).agg(with_text=pl.len().cast(int))
    return (
        counts.join(totals, on=column, nulls_equal=True)
        .join(topics.select("topic", "kind", "parent").with_row_index("rank"), on="topic")
        .sort(column, "rank", nulls_last=True)
        .select(
            *(column, "topic", "kind", "parent", "reviews", "with_text"),
            share=pl.col("reviews") / pl.col("with_text"),
        )
    )

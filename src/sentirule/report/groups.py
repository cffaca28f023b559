"""The page's groups: their names, their order, and the grid of problems by group."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sentirule.insights.analysis import Analysis
from sentirule.insights.costs import MIN_GROUP
from sentirule.insights.topics import PROBLEM
from sentirule.report.masking import distinct_names

NO_GROUP = "(no group)"
_ALL_AT_ONCE, _WORST_SHOWN, _LARGEST_SHOWN = 40, 15, 5
_MOST_LISTED, _MOST_SMALL = 300, 100
_GRID_PROBLEMS, _LEAST_HOT = 10, 0.15
_LEAST_AT_HOME = 5


@dataclass(frozen=True)
class Groups:
    """What the page says of groups. A group's `id` is its place in `every`.

    Attributes:
        every: All groups, with `id` and the `name` to show.
        listed: Those in the page's tables, the worst first and the `small` ones last. Those that
            are `shown` are seen before "Show all".
        columns: The problems of the grid.
        hottest: The share at which a cell of the grid has its full colour.
        counts: Reviews by the `id` of a listed group and a topic's name.
        homes: For some topics, the group that has most of its reviews and far more than its share.
    """

    every: pl.DataFrame
    listed: pl.DataFrame
    columns: list[str]
    hottest: float
    counts: dict[tuple[int, str], int]
    homes: dict[str, dict[str, object]]

    def find(self, group: str) -> dict[str, object]:
        return self.every.filter(group=group).row(0, named=True)


def describe_groups(analysis: Analysis) -> Groups:
    names = distinct_names(analysis.groups["group"].fill_null(NO_GROUP))
    every = analysis.groups.with_row_index("id").with_columns(
        name=pl.Series(names, dtype=pl.String), small=pl.col("reviews") < MIN_GROUP
    )
    counts = analysis.topics_by("group").join(
        every.select("group", "id", "name"), on="group", nulls_equal=True, maintain_order="left"
    )
    problems = counts.filter(pl.col("parent").is_null(), kind=PROBLEM)
    commonest = (
        problems.filter(pl.col("reviews") > 1)
        .sort("reviews", descending=True, maintain_order=True)
        .unique("id", keep="first")
        .select("id", commonest="topic")
    )
    always = (pl.col("id") < _LARGEST_SHOWN) | pl.col("group").is_null()
    listed = (
        every.join(commonest, on="id", how="left")
        .sort(
            "small",
            "nps" if "nps" in every.columns else "stars",
            -pl.col("negative") / pl.col("reviews"),
            "id",
            nulls_last=True,
        )
        .filter(
            (
                pl.int_range(pl.len()).over("small")
                < pl.when("small").then(_MOST_SMALL).otherwise(_MOST_LISTED)
            )
            | always
        )
        .with_columns(
            shown=(pl.len() <= _ALL_AT_ONCE) | (pl.int_range(pl.len()) < _WORST_SHOWN) | always
        )
    )
    cells = counts.join(listed, on="id", how="semi").select("id", "topic", "reviews")
    ranked = analysis.topics.filter(pl.col("parent").is_null(), pl.col("reviews") > 0, kind=PROBLEM)
    columns = ranked["topic"].head(_GRID_PROBLEMS).to_list()
    in_grid = counts.join(listed.filter(small=False), "id", "semi").filter(
        pl.col("topic").is_in(columns)
    )
    part = pl.col("reviews") / pl.col("reviews").sum().over("topic")
    usual = pl.col("with_text") / len(analysis.reviews)
    homes = counts.filter(part > 0.5, part >= 1.5 * usual, pl.col("reviews") >= _LEAST_AT_HOME)
    return Groups(
        every,
        listed,
        columns,
        float(np.quantile([_LEAST_HOT, *in_grid["share"]], 0.97).clip(_LEAST_HOT)),
        {(group, topic): reviews for group, topic, reviews in cells.iter_rows()},
        {home["topic"]: home for home in homes.drop_nulls("group").iter_rows(named=True)},
    )

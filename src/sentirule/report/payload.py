"""What the page's scripts read: the reviews, the counts behind the filters, and the charts."""

import json

import polars as pl
from markupsafe import Markup

from sentirule.insights.analysis import Analysis
from sentirule.report.masking import masked_texts, shown_name
from sentirule.report.quotes import scored
from sentirule.report.timeline import Chart


def encode_payload(
    analysis: Analysis,
    rows: pl.DataFrame,
    groups: pl.DataFrame,
    charts: list[Chart],
) -> Markup:
    """Topics, groups, periods and questions go by number, and polarities from 0 (negative) to 2."""
    topics = analysis.topics
    questions = pl.Series(
        [question.name for question in analysis.dataset.questions], dtype=pl.String
    )
    numbered = {
        "topic": _position("topic", topics["topic"]),
        "group": _position("group", groups["group"]),
        "period": _position("period", analysis.periods["period"]),
        "question": _position("question", questions),
    }
    data = {
        "sampled": len(rows) < len(analysis.rows),
        "topics": topics.select(
            "kind",
            name=pl.Series(map(shown_name, topics["topic"]), dtype=pl.String),
            parent=_position("parent", topics["topic"]),
        ).to_dicts(),
        "groups": groups["name"].to_list(),
        "questions": list(map(shown_name, questions)),
        "periods": analysis.periods.select(
            "label",
            pl.col("period").cast(pl.String).alias("from"),
            to=pl.col("end").cast(pl.String),
        ).to_dicts(),
        **_cells(analysis, numbered),
        "charts": [{"kind": c.story.kind, "query": c.story.query, **c.points} for c in charts],
    }
    reviews = _reviews(analysis, rows, numbered)
    # With no "<" in it, no text can end the script element.
    others = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    encoded = f'{{"reviews":{reviews},{others[1:]}'
    return Markup(encoded.replace("<", "\\u003c"))


def _position(column: str, values: pl.Series) -> pl.Expr:
    numbers = pl.int_range(len(values), dtype=pl.Int32, eager=True)
    if values.is_empty():
        return pl.repeat(-1, pl.len(), dtype=pl.Int32).alias(column)
    return (
        pl.col(column)
        .cast(values.dtype)
        .replace_strict(values, numbers, default=-1, return_dtype=pl.Int32)
    )


def _reviews(analysis: Analysis, rows: pl.DataFrame, numbered: dict[str, pl.Expr]) -> str:
    """JSON with a list for each column. data.js names the numbers in a mention and an answer."""

    def by_row(table: pl.DataFrame, name: str, *numbers: pl.Expr | str) -> pl.DataFrame:
        return table.select("row", pl.concat_list(numbers).alias(name)).group_by("row").agg(name)

    is_held = pl.col("row").is_in(rows["row"].implode())
    spans = by_row(
        scored(analysis.mentions.filter(is_held), analysis),
        "mentions",
        *(numbered["topic"], numbered["question"], pl.col("polarity").to_physical()),
        (pl.col("score") * 100).cast(pl.Int32),
        *("start", "end", "quote_start", "quote_end"),
        pl.col("marks").list.eval(pl.element().explode().drop_nulls()),
    )
    answers = by_row(
        analysis.answers.filter(is_held),
        "answers",
        *(numbered["question"], pl.col("sentiment").to_physical(), "start"),
        pl.col("start") + pl.col("text").str.len_chars(),
    )
    return (
        rows.join(spans, on="row", how="left", maintain_order="left")
        .join(answers, on="row", how="left", maintain_order="left")
        .select(
            *("row", numbered["group"], "language"),
            masked_texts(rows["text"]),
            pl.col("stars", "lean", "contradicts").round(2),
            pl.col("date").cast(pl.String),
            pl.col("polarity", "sentiment").to_physical(),
            pl.col("counted", "unexplained").cast(pl.Int8),
            pl.col("mentions", "answers").fill_null([]),
            score=pl.when(pl.col("nps").is_not_null()).then("rating"),
            setAside="set_aside",
            dateProblem="date_problem",
            dateCell=masked_texts(rows["date_cell"].cast(pl.String).str.head(80)),
        )
        .select(pl.all().implode())
        .write_ndjson()
    )


def _cells(analysis: Analysis, numbered: dict[str, pl.Expr]) -> dict[str, object]:
    """The counts of all reviews for each pair of group and period, which a sample cannot give."""
    keys = ["group", "period"]
    reviews = analysis.reviews.select("row", numbered["group"], numbered["period"])
    cells = reviews.group_by(keys).len("reviews").sort(keys).with_row_index("cell")
    problems = analysis.tags.join(analysis.topics.filter(kind="problem"), "topic", "semi")
    counts = (
        problems.select("row", numbered["topic"])
        .join(reviews, on="row")
        .join(cells, on=keys)
        .group_by("topic", "cell")
        .len("reviews")
        .sort("topic", "cell")
        .group_by("topic", maintain_order=True)
        .agg("cell", "reviews")
    )
    return {"cells": cells.drop("cell").to_dict(as_series=False), "counts": counts.to_dicts()}

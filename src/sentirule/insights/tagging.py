"""From rows to the texts that topics are found in, and from their mentions back to rows."""

import numpy as np
import polars as pl
from scipy import sparse

from sentirule.insights.polarity import polarity_of_stars
from sentirule.insights.sentiment import Sentiment
from sentirule.reviews.dataset import Dataset

_OFFSETS = ("start", "end", "quote_start", "quote_end")
_DISTINCTIVE_BYTES = 40


def is_survey(dataset: Dataset) -> bool:
    return len(dataset.questions) > 1 or any(question.slant for question in dataset.questions)


def answers_of(
    dataset: Dataset, rows: pl.DataFrame, sentiment: Sentiment, trusted: bool
) -> pl.DataFrame:
    """The texts of the rows that are read: each whole, or in a survey each answer apart."""
    read = rows.filter("read").select(
        *("row", "text", "date", "group", "language", "group_number"),
        *("lean", "sentiment", "polarity", "words"),
        stars=pl.when(trusted).then("stars"),
    )
    if not is_survey(dataset):
        nothing = pl.lit(None, pl.String)
        return read.with_columns(question=nothing, slant=nothing, offset=pl.lit(0, pl.Int64))
    answers = dataset.answers.select(
        "row", "text", pl.col("question", "slant").cast(pl.String), offset=pl.col("start").cast(int)
    ).join(read.drop("text"), on="row", maintain_order="left")
    return (
        answers.with_columns(sentiment.read(answers["text"]).select("lean", "sentiment"))
        .with_columns(
            polarity=pl.coalesce(polarity_of_stars(pl.col("stars")), "sentiment"),
            words=pl.col("text").str.len_bytes() // 6 + 1,
        )
        .select(*read.columns, "question", "slant", "offset")
    )


def place_mentions(mentions: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Mentions by input row, with offsets in the row's text and the `number` of their topic."""
    reviews = mentions["review"]
    placed = mentions.drop("review").rename({"topic": "number"})
    placed = placed.with_columns(
        answers.select("row", pl.col("question").cast(pl.Categorical))[reviews]
    )
    if not answers["offset"].max():
        return placed
    offsets = answers["offset"].gather(reviews)
    marks = pl.col("marks").cast(pl.List(pl.List(pl.Int64))) + offsets
    return placed.with_columns(pl.col(*_OFFSETS) + offsets, marks.cast(placed.schema["marks"]))


def mention_matrix(mentions: pl.DataFrame, rows: pl.Series, n_topics: int) -> sparse.csc_array:
    """Sparse, these ascending rows by topics: 1 where the row mentions the topic."""
    mentions = mentions.select("row", "number").filter(pl.col("row").is_in(rows.implode()))
    places = np.searchsorted(rows.to_numpy(), mentions["row"].to_numpy())
    cells = np.ones(len(places), np.bool_), (places, mentions["number"].to_numpy())
    return sparse.csc_array(cells, (len(rows), n_topics)).astype(float)


def carried_over(rows: pl.DataFrame, earlier: pl.DataFrame) -> pl.Series:
    """Which rows the earlier file has too, as it does when each export holds all reviews so far."""
    key = pl.struct(pl.col("text").hash(), "stars", "date").hash()
    telling = pl.col("date").is_not_null() | (pl.col("text").str.len_bytes() >= _DISTINCTIVE_BYTES)
    return rows.select(telling & key.is_in(earlier.select(key).to_series().implode())).to_series()

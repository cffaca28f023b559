"""Which rows the report rests on, how each one reads, and which contradict their stars."""

import os
from typing import Any

import numpy as np
import polars as pl

from sentirule.errors import InputError
from sentirule.insights.polarity import POLARITIES, sides
from sentirule.io.ledger import Ledger
from sentirule.reviews.source import ReviewSource, to_frame
from sentirule.scoring.verdicts import EMPTY, OTHER_LANGUAGE, softmax
from sentirule.text.buffers import as_strings

LOW_STARS, HIGH_STARS = 2.5, 3.5
_DISTINCTIVE = 40  # bytes; many people may write "Great product" on one day
_LEAST_OF_A_SIDE = 20
_TRAINING_CHARACTERS = 2_000_000
_SURE = 0.9
_TYPES = {"text": pl.String, "stars": pl.Float64, "date": pl.Date, "group": pl.String}


def as_frame(reviews: Any) -> tuple[pl.DataFrame, Ledger]:
    """The columns that the analysis uses, with nulls for those that the input lacks."""
    if isinstance(reviews, str | os.PathLike):
        reviews = ReviewSource(reviews, want=("rating", "date", "group"), whole=True)
    if isinstance(reviews, ReviewSource):
        frame, ledger = to_frame(reviews), reviews.ledger
    else:
        is_table = hasattr(reviews, "columns") or isinstance(reviews, dict)
        frame = pl.DataFrame(reviews if is_table else {"text": as_strings(reviews)})
        ledger = Ledger(len(frame))
    if "text" not in frame.columns or frame.is_empty():
        raise InputError(
            "There are no texts. Give a table with the column `text`, and optionally `stars`, "
            "`date` and `group`, as `read_reviews` does."
        )
    if "stars" not in frame.columns:
        frame = frame.rename({"rating": "stars"}, strict=False)
    try:
        if frame.schema.get("date") == pl.String:
            frame = frame.with_columns(pl.col("date").str.head(10).str.to_date("%Y-%m-%d"))
        frame = frame.with_columns(
            (pl.col(name) if name in frame.columns else pl.lit(None)).cast(kind).alias(name)
            for name, kind in _TYPES.items()
        )
    except pl.exceptions.PolarsError:
        raise InputError(
            "`stars` must hold numbers and `date` dates. `read_reviews` converts a file's."
        ) from None
    frame = frame.select(
        pl.col("text").fill_null(""), pl.col("stars").fill_nan(None), "date", "group"
    )
    if not frame["stars"].is_between(1, 5).all():
        raise InputError("`stars` must run from 1 to 5. `read_reviews` converts other scales.")
    return frame, ledger


def screen(frame: pl.DataFrame, model: Any, ledger: Ledger) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The usable rows, and the others with the `reason` for leaving them out.

    The first get `row`, `words`, the model's `sentiment` and `lean`, and `polarity`, which follows
    the stars where there are any.
    """
    verdicts = model.judge(frame["text"])
    chances, signs = softmax(verdicts.scores), np.array(sides(model))
    by_side = chances @ (signs[:, None] == np.arange(-1, 2))
    fingerprint = pl.struct(pl.col("text").hash(), "stars", "date")
    distinctive = pl.col("text").str.len_bytes() >= _DISTINCTIVE
    repeats = frame.select(distinctive & ~fingerprint.is_first_distinct()).to_series()
    frame = frame.with_columns(row=np.arange(len(frame)))
    keep, set_aside = np.ones(len(frame), np.bool_), []
    for reason, rows in (
        ("with no text", verdicts.status == EMPTY),
        ("in another language", verdicts.status == OTHER_LANGUAGE),
        ("repeated", repeats.to_numpy()),
    ):
        ledger.set_aside(reason, int((rows & keep).sum()))
        left_out = frame.select("row", "text", reason=pl.lit(reason))
        set_aside.append(left_out.filter(rows & keep))
        keep &= ~rows
    if not keep.any():
        raise InputError(f"No review is left to report on. {ledger} Check --text and --language.")
    stars, names = pl.col("stars"), pl.Series(POLARITIES.categories, dtype=POLARITIES)
    by_stars = pl.lit(names).gather((stars > LOW_STARS).cast(int) + (stars >= HIGH_STARS).cast(int))
    used = (
        frame.with_columns(
            words=pl.col("text").str.len_bytes() // 6 + 1,
            sentiment=names.gather(by_side.argmax(axis=1)),
            lean=chances @ signs,
        )
        .with_columns(polarity=pl.coalesce(by_stars, "sentiment"))
        .filter(keep)
    )
    return used, pl.concat(set_aside)


def polar_by_stars(reviews: pl.DataFrame) -> pl.DataFrame:
    return reviews.filter(pl.col("stars").is_not_null(), pl.col("polarity") != "neutral")


def find_contradictions(
    reviews: pl.DataFrame, with_problem: pl.Series, language: str, seed: int
) -> pl.DataFrame:
    """Reviews whose text plainly says the opposite of their stars, surest first.

    The sentiment model must think so, and so must a model learned from the other half of this
    file, if there is enough to learn from. Neither has seen the review's own stars. Low stars
    are no surprise in the rows `with_problem`, however kind their words.
    """
    rated = polar_by_stars(reviews).sample(fraction=1, shuffle=True, seed=seed)
    positive = (rated["polarity"] == "positive").to_numpy()
    against = np.where(positive, -1, 1) * rated["lean"].to_numpy()
    confidence, suspects = (1 + against) / 2, against > 0.5
    suspects &= positive | ~rated["row"].is_in(with_problem.implode()).to_numpy()
    if min(positive.sum(), (~positive).sum()) >= _LEAST_OF_A_SIDE and suspects.any():
        from sentirule.classifiers.rule_trainer import RuleTrainer

        # Equal texts share a fold, and each side is dealt evenly.
        dealt = rated.select(
            pl.col("text").hash(), half=pl.int_range(pl.len()).over("polarity") % 2
        )
        halves = dealt.select(pl.col("half").first().over("text")).to_series().to_numpy()
        sizes = rated["text"].str.len_bytes().to_numpy()
        for half in (0, 1):
            tested, training = np.flatnonzero(suspects & (halves == half)), halves != half
            training &= np.cumsum(sizes * training, dtype=np.int64) <= _TRAINING_CHARACTERS
            if len(tested) and 0 < positive[training].sum() < training.sum():
                trainer = RuleTrainer(language, class_weight="balanced", random_state=seed)
                trainer.fit(rated["text"].filter(training), positive[training].astype(int))
                chances = trainer.model_.predict_proba(rated["text"].gather(tested))
                confidence[tested] = np.where(positive[tested], chances[:, 0], chances[:, 1])
    return (
        rated.select("row", "stars", "sentiment", confidence=pl.Series(confidence))
        .filter(suspects & (confidence >= _SURE))
        .sort("confidence", "row", descending=[True, False])
    )

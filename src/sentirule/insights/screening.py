"""What each row counts for in the report, and whether its stars can be believed."""

import polars as pl

from sentirule.errors import InputError
from sentirule.insights.polarity import polarity_of_stars
from sentirule.io.ledger import Ledger
from sentirule.reviews.dataset import Dataset
from sentirule.scoring.verdicts import EMPTY, OTHER_LANGUAGE

NO_TEXT, FOREIGN = "with no text", "in another language"
AGREE, UNRELATED, REVERSED, UNCHECKED = "agree", "unrelated", "reversed", "unchecked"
_LEAST_OF_A_SIDE = 10
_LEAST_ORDERED = 0.63  # of pairs of a low and a high rating; half would be chance
_MOST_OPPOSED = 0.45
_PROMOTER, _PASSIVE = 9, 7


def screen(dataset: Dataset, reading: pl.DataFrame) -> tuple[pl.DataFrame, Ledger]:
    """Every input row with the model's reading of it, and the account of the rows.

    A row is `read` if its text is used. It is `counted` if its text or its rating is, so a rating
    with no text still counts in the averages. `set_aside` says why a row is not read.
    """
    status, read, rating = pl.col("status"), pl.col("read"), pl.col("rating")
    unread = status.replace_strict({EMPTY: NO_TEXT, OTHER_LANGUAGE: FOREIGN}, default=None)
    valid = pl.col("set_aside").is_null()
    nps = 100.0 * ((rating >= _PROMOTER).cast(int) - (rating < _PASSIVE).cast(int))
    rows = (
        dataset.rows.with_columns(reading)
        .with_columns(
            set_aside=pl.coalesce(pl.col("set_aside").cast(pl.String), unread),
            read=valid & unread.is_null(),
            counted=valid & (unread.is_null() | pl.col("stars").is_not_null()),
            stars=pl.when(valid).then("stars"),
            nps=pl.when(valid & bool(dataset.scale and dataset.scale.nps)).then(nps),
            words=pl.col("text").str.len_bytes() // 6 + 1,
            group_number=pl.col("group").rank("dense").fill_null(0).cast(pl.Int64),
        )
        .with_columns(pl.when(read).then(name).alias(name) for name in ("sentiment", "lean"))
        .drop("status")
    )
    ledger = Ledger(dataset.ledger.read, dataset.ledger.reasons.copy())
    for reason in (NO_TEXT, FOREIGN):
        ledger.set_aside(reason, int((rows["set_aside"] == reason).sum()))
    if not rows["read"].any():
        raise InputError(f"No review is left to report on. {ledger} Check --text and --language.")
    return rows, ledger


def judge_stars(rows: pl.DataFrame) -> str:
    """Whether high stars go with kind words, as they do unless the wrong column was taken."""
    polar = rows.filter("read").select("lean", "sentiment", side=polarity_of_stars(pl.col("stars")))
    polar = polar.filter(pl.col("side") != "neutral")
    high = polar["side"] == "positive"
    n_high, n_low = int(high.sum()), int((~high).sum())
    if min(n_high, n_low) >= _LEAST_OF_A_SIDE:
        ranks = polar["lean"].rank().filter(high).to_numpy()
        ordered = (ranks.sum() - n_high * (n_high + 1) / 2) / (n_high * n_low)
        if ordered < _LEAST_ORDERED:
            return REVERSED if ordered < 1 - _LEAST_ORDERED else UNRELATED
        return AGREE
    opposed = (polar["sentiment"] != polar["side"]) & (polar["sentiment"] != "neutral")
    is_opposed = len(polar) >= 2 * _LEAST_OF_A_SIDE and opposed.sum() > _MOST_OPPOSED * len(polar)
    return UNRELATED if is_opposed else AGREE


def with_polarity(rows: pl.DataFrame, trusted: bool) -> pl.DataFrame:
    """`polarity` follows the stars where there are any to believe, and otherwise the model."""
    by_stars = polarity_of_stars(pl.col("stars"))
    return rows.with_columns(
        polarity=pl.coalesce(by_stars, "sentiment")
        if trusted
        else pl.coalesce("sentiment", by_stars)
    )


def polar_by_stars(reviews: pl.DataFrame) -> pl.DataFrame:
    """The reviews with high or low stars, with the `polarity` of those stars."""
    by_stars = reviews.with_columns(polarity=polarity_of_stars(pl.col("stars")))
    return by_stars.filter(pl.col("polarity") != "neutral")

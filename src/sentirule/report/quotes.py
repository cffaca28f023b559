"""Which reviews the page carries, and what is hidden in them."""

import re
from typing import Any

import polars as pl

from sentirule.insights.analysis import Analysis

MOST_BYTES = 6_000_000
_LONGEST_IN_SAMPLE = 100_000
_MASK = "•"
_AT = r"(?:[@＠]|&#0*64;|&#x0*40;|&commat;|%40|[\[({]\s?(?:at|arroba)\s?[\])}])"
_DOT = r"(?:[.．]|\s?[\[({]\s?(?:dot|punto)\s?[\])}]\s?|\s(?:dot|punto)\s)"
_HAS_AT = re.compile(_AT, re.IGNORECASE)
# Letters must end it, since "2 @ 9.99" is a price.
_EMAIL = re.compile(
    rf"""(?<![\w.+%'-])[\w.+%'-]{{1,200}}"?\s?{_AT}\s?(?:[\w-]+{_DOT})+[^\W\d_]{{2,}}""",
    re.IGNORECASE,
)
_BETWEEN_DIGITS = r"[\s().\-/·\u00ad\u200b-\u2015\u202a-\u202e\u2060\u2212\uff0d]"
_DIGITS = re.compile(rf"(?<![\d$€£])[+(]{{0,2}}\d(?:{_BETWEEN_DIGITS}{{0,3}}\d){{6,}}")
_DAY, _YEAR = r"[0-3]?\d", r"(?:19|20)\d\d"
_NOT_A_PHONE = re.compile(
    rf"(?:{_DAY}([-/.]){_DAY}\1(?:{_YEAR}|\d\d)|{_YEAR}([-/.]){_DAY}\2{_DAY})(?:\s\d\d?)?"
    rf"|{_YEAR}\s?[-–/]\s?{_YEAR}|\d\d?(?:\.\d{{3}}){{2}}"
)
_CODE = re.compile(r"(?!\d{3}[-.]\d{3}[-.]\d{4}$)\w[\w.-]*")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)


def masked(text: str) -> str:
    """Without e-mail addresses, phone numbers and `<br>`. No character changes its place."""
    if _HAS_AT.search(text):
        text = _EMAIL.sub(lambda found: _MASK * len(found[0]), text)
    if "<" in text:
        text = _LINE_BREAK.sub(lambda found: "\n".ljust(len(found[0])), text)
    return _DIGITS.sub(_mask_phone, text)


def masked_name(name: str) -> str:
    """The same for a group or a file, where a code such as "B000123456" must stay readable."""
    return name if _CODE.fullmatch(name) else masked(name)


def _mask_phone(found: re.Match[str]) -> str:
    return found[0] if _NOT_A_PHONE.fullmatch(found[0]) else _MASK * len(found[0])


def scored_mentions(analysis: Analysis) -> pl.DataFrame:
    """Mentions with their review's group and period, and a `score` for how well they represent.

    A good quote is judged surely, agrees with its review, uses a common term and is one short
    sentence that can stand alone.
    """
    reviews = analysis.reviews.select("row", "group", "period", overall="polarity")
    size = (pl.col("quote_end") - pl.col("quote_start")).cast(pl.Float32)
    usual = pl.len().over("topic", "term") / pl.len().over("topic")
    return analysis.mentions.join(reviews, on="row", maintain_order="left").with_columns(
        score=pl.col("agreement")
        + 0.5 * (pl.col("polarity") == pl.col("overall"))
        + 0.3 * usual.sqrt()
        - 0.4 * (size / 65).log().abs()
    )


def choose_reviews(analysis: Analysis, mentions: pl.DataFrame, groups: list[str]) -> pl.DataFrame:
    """All reviews if they fit, or else the best few behind each number of the page, in turns."""
    surest = analysis.contradictions.select("row", contradicts=pl.col("confidence"))
    counts = mentions.group_by("row").len("mentions")
    reviews = (
        analysis.reviews.join(surest, on="row", how="left", maintain_order="left")
        .join(counts, on="row", how="left", maintain_order="left")
        .with_columns(size=pl.col("text").str.len_bytes().cast(pl.Int64) + 100)
        .with_columns(pl.col("size") + 22 * pl.col("mentions").fill_null(0))
    )
    if reviews["size"].sum() <= MOST_BYTES:
        return reviews

    def turn(*cell: Any, each: int = 1) -> pl.Expr:
        return pl.int_range(pl.len()).over(*cell) // each

    shown_group = pl.when(pl.col("group").is_in(groups)).then("group")
    by_mention = (
        mentions.sort("score", descending=True, maintain_order=True)
        .select(
            "row",
            turn=pl.min_horizontal(
                turn("topic", "polarity", each=8),
                turn("topic", shown_group),
                turn("topic", "period") * 2,
            ),
        )
        .group_by("row")
        .min()
    )
    contradicts = pl.col("contradicts").is_not_null()
    return (
        reviews.filter(pl.col("size") < _LONGEST_IN_SAMPLE)
        .join(by_mention, on="row", how="left")
        .sort("contradicts", pl.col("row").hash(), descending=True, nulls_last=True)
        .with_columns(
            turn=pl.min_horizontal(
                "turn",
                turn("polarity", "sentiment", "unexplained", contradicts, each=20),
                turn("polarity", shown_group, each=2),
                turn("polarity", "period", each=2),
            )
        )
        .sort("turn", maintain_order=True)
        .filter(pl.col("size").cum_sum() <= MOST_BYTES)
    )

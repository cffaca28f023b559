"""Which quotes stand for a topic, and which reviews the page carries."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from sentirule.insights.analysis import Analysis
from sentirule.report.masking import FILLER, masked

MOST_BYTES = 8_000_000
_LONGEST_IN_SAMPLE = 100_000
_SET_ASIDE_CHARACTERS = 1000
_ROW_BYTES, _MENTION_BYTES = 70, 35
_ENOUGH_TO_CHOOSE, _LOTS = 3000, 10_000
_IDEAL_CHARACTERS = 70
_CANDIDATES, _QUOTES = 40, 2
_WORD_START = r"\b\w{3,4}"  # enough to match most inflections
_MASK_MARGIN = 300  # an address that a quote cuts through is still seen whole


@dataclass(frozen=True)
class Quote:
    """`pieces` are its words, with the marked ones at the odd places."""

    pieces: list[str]
    language: str


def quotable_mentions(analysis: Analysis) -> pl.DataFrame:
    """The mentions that quotes are chosen from, which for a very common topic are a sample."""
    kept = _ENOUGH_TO_CHOOSE / pl.len().over("topic")
    drawn = pl.col("row").hash() % _LOTS < _LOTS * kept
    return scored(analysis.mentions.filter(drawn), analysis)


def scored(mentions: pl.DataFrame, analysis: Analysis) -> pl.DataFrame:
    """Mentions with their review's group and period, and a `score` as quotes.

    A good quote is a sure mention, agrees with its review, is recent and in the main language, and
    is one short sentence that says little else.
    """
    present = date.fromisoformat(analysis.health["present_since"] or date.min.isoformat())
    reviews = analysis.rows.select(
        "period",
        "group",
        overall="polarity",
        at_present=(pl.col("date") >= present).fill_null(False),
        in_main_language=pl.col("language") == analysis.health["language"],
    )
    size = (pl.col("quote_end") - pl.col("quote_start")).cast(pl.Float32).clip(1)
    return mentions.hstack(reviews[mentions["row"]]).with_columns(
        score=pl.col("agreement").fill_nan(0).fill_null(0)
        + 0.3 * (pl.col("polarity") == pl.col("overall"))
        + 0.2 * pl.col("in_main_language")
        + 0.1 * pl.col("at_present")
        + 0.3 * (pl.col("end") - pl.col("start")) / size
        - 0.2 * (size / _IDEAL_CHARACTERS).log().abs()
    )


def best_quotes(analysis: Analysis, mentions: pl.DataFrame) -> dict[str, list[Quote]]:
    """A few for each topic, from different reviews and in different words."""
    best = (
        mentions.filter(pl.col("score").rank("dense", descending=True).over("topic") <= _CANDIDATES)
        .sort("score", "row", descending=True)
        .unique(["topic", "score"], keep="first", maintain_order=True)
        .unique(["topic", "row"], keep="first", maintain_order=True)
    )
    best = best.hstack(analysis.rows.select("text", "language")[best["row"]])
    # A heading is easier to believe above quotes that use its words.
    sentence = pl.col("text").str.slice("quote_start", pl.col("quote_end") - pl.col("quote_start"))
    named, said = (
        words.str.to_lowercase().str.extract_all(_WORD_START).list.unique()
        for words in (pl.col("topic"), sentence)
    )
    echo = named.list.set_intersection(said).list.len() / named.list.len().clip(1)
    is_heading = sentence.str.len_chars() <= pl.col("topic").str.len_chars() + 2
    shouting = sentence.str.count_matches(r"\p{Lu}{3}") > 2
    best = best.sort(
        pl.col("score") + 0.3 * echo - 0.2 * shouting - 0.5 * is_heading,
        descending=True,
        maintain_order=True,
    )
    columns = best.group_by("topic", maintain_order=True).head(2 * _QUOTES)
    columns = columns.select("topic", "quote_start", "quote_end", "marks", "text", "language")
    quotes: dict[str, dict[str, Quote]] = {}
    for topic, first, last, marks, text, language in columns.iter_rows():
        pieces = _pieces(text, first, last, marks)
        words = "".join(filter(str.isalnum, "".join(pieces).casefold()))
        quotes.setdefault(topic, {}).setdefault(words, Quote(pieces, language))
    return {topic: list(found.values())[:_QUOTES] for topic, found in quotes.items()}


def _pieces(text: str, first: int, last: int, marks: list[list[int]]) -> list[str]:
    skipped = max(first - _MASK_MARGIN, 0)
    shown, at = masked(text[skipped : last + _MASK_MARGIN]), first
    pieces: list[str] = []
    for start, end in sorted(marks):
        start, end = max(start, at), min(end, last)
        if start >= end:
            continue
        between, marked = (
            shown[at - skipped : start - skipped],
            shown[start - skipped : end - skipped],
        )
        if pieces and not between.strip():
            pieces[-1] += between + marked
        else:
            pieces += [between, marked]
        at = end
    pieces.append(shown[at - skipped : last - skipped])
    return [piece.replace(FILLER, "") for piece in pieces]


def choose_rows(analysis: Analysis, mentions: pl.DataFrame, groups: pl.Series) -> pl.DataFrame:
    """All rows if they fit, or else the best few behind each number of the page, in turns.

    `groups` are those that the page lists.
    """
    surest = analysis.contradictions.select("row", contradicts=pl.col("confidence"))
    counts = analysis.mentions.group_by("row").len("n_mentions")
    size = pl.col("text").str.len_bytes().cast(pl.Int64)
    size = pl.when("read").then(size).otherwise(size.clip(0, _SET_ASIDE_CHARACTERS))
    rows = (
        analysis.rows.select(pl.exclude("text"), size=size + _ROW_BYTES)
        .join(surest, on="row", how="left", maintain_order="left")
        .join(counts, on="row", how="left", maintain_order="left")
        .with_columns(pl.col("size") + _MENTION_BYTES * pl.col("n_mentions").fill_null(0))
    )
    if rows["size"].sum() > MOST_BYTES:
        rows = _sample(rows, mentions, groups)
    texts = analysis.rows["text"].gather(rows["row"])
    return rows.with_columns(texts.zip_with(rows["read"], texts.str.head(_SET_ASIDE_CHARACTERS)))


def _sample(rows: pl.DataFrame, mentions: pl.DataFrame, groups: pl.Series) -> pl.DataFrame:
    def turn(*cell: str | pl.Expr, each: int = 1) -> pl.Expr:
        return pl.int_range(pl.len()).over(*cell) // each

    shown_group = pl.when(pl.col("group").is_in(groups.implode())).then("group")
    by_mention = (
        mentions.select("row", "score", "topic", "polarity", "group", "period", "question")
        .sort("score", descending=True, maintain_order=True)
        .select(
            "row",
            turn=pl.min_horizontal(
                turn("topic", "polarity", "question", each=8),
                turn("topic", shown_group),
                turn("topic", "period") * 2,
            ),
        )
        .group_by("row")
        .min()
    )
    contradicts = pl.col("contradicts").is_not_null()
    kinds = ("polarity", "sentiment", "unexplained", "language", "set_aside", "date_problem")
    return (
        rows.filter(pl.col("size") < _LONGEST_IN_SAMPLE)
        .join(by_mention, on="row", how="left")
        .sort("read", "contradicts", pl.col("row").hash(), descending=True, nulls_last=True)
        .with_columns(
            turn=pl.min_horizontal(
                "turn",
                turn(*kinds, contradicts, each=20),
                turn("polarity", shown_group, each=2),
                turn("polarity", "period", each=2),
                turn("group") * 4 + 4,
            )
        )
        .sort("turn", maintain_order=True)
        .filter(pl.col("size").cum_sum() <= MOST_BYTES)
        .sort("row")
    )

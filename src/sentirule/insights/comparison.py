"""Each topic before and after: in two spans of time, or in an earlier file and this one."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from sentirule.errors import InputError
from sentirule.insights.periods import DAY, UNITS, Calendar, day_name, span_name
from sentirule.insights.tagging import mention_matrix
from sentirule.insights.topics import OVERALL
from sentirule.terminal import excerpt

NEW, GONE, UP, DOWN, UNCLEAR = "new", "gone", "up", "down", "no clear change"
LATEST = "latest"
_Z, _STRICT_Z = 1.96, 2.8  # chance passes the first once in 20 topics, and the second once in 200
_LEAST_MISSED = 3  # reviews that the other side's share would have brought
_TRACE = 0.1  # of the other side's share; a stray mention or two do not make a problem old
_PERIOD = re.compile(r"(\d{4})(?:[-/ ]?q([1-4])|[-/](\d\d?)(?:[-/](\d\d?))?)?", re.IGNORECASE)

Span = tuple[date, date]


@dataclass(frozen=True)
class Side:
    """One of the two things compared. `span` is None for a file."""

    name: str
    reviews: pl.DataFrame
    span: Span | None = None

    def describe(self) -> dict[str, str | None]:
        first, last = map(str, self.span) if self.span else (None, None)
        return {"name": self.name, "from": first, "to": last}


def parse_spans(option: str) -> list[Span]:
    """The spans in `--compare`: none for "latest", or else one or two."""
    if option.strip().lower() == LATEST:
        return []
    try:
        ends = [[_period(end) for end in part.split("..", 1)] for part in option.split(",", 1)]
    except (ValueError, pl.exceptions.PolarsError):
        raise InputError(
            f"--compare cannot read {excerpt(option)}. Give a period, to compare with the one "
            "before it (2025-12, 2025-Q4, 2025 or latest), or two (2025-06,2025-12). A span is "
            "written 2025-01..2025-06 or 2025-01-15..2025-02-14."
        ) from None
    spans = sorted((periods[0][0], periods[-1][1]) for periods in ends)
    if any(first > last for first, last in spans):
        raise InputError(f"A span in --compare {option} ends before it begins.")
    if len(spans) == 2 and spans[0][1] >= spans[1][0]:
        raise InputError(f"The spans in --compare {option} overlap. Give two that do not.")
    return spans


def _period(written: str) -> Span:
    if not (found := _PERIOD.fullmatch(written.strip())):
        raise ValueError(written)
    year, quarter, month, day = (int(part) if part else None for part in found.groups())
    unit = "year" if month is None else "month" if day is None else "day"
    if quarter:
        unit, month = "quarter", 3 * quarter - 2
    first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
    return first, _shifted(first, UNITS[unit]) - DAY


def _shifted(day: date, offset: str) -> date:
    return pl.Series([day]).dt.offset_by(offset)[0]


def spans_to_compare(spans: list[Span], calendar: Calendar, reviews: pl.DataFrame) -> list[Side]:
    """The reviews of two spans. One span alone is set beside as long a time before it."""
    dates = reviews["date"].set(reviews["period"].is_null(), None)
    if not dates.count():
        raise InputError("--compare needs dates, and the reviews have none. Name them with --date.")
    spans = spans or [calendar.periods.select("period", "end").row(-1)]
    if len(spans) == 1:
        first, after = spans[0][0], spans[0][1] + DAY
        months = 12 * (after.year - first.year) + after.month - first.month
        length = f"{months}mo" if first.day == after.day == 1 else f"{(after - first).days}d"
        spans = [(_shifted(first, f"-{length}"), first - DAY), *spans]
    sides, known = [], dates.drop_nulls().sort()
    for span in spans:
        inside = dates.is_between(*span).fill_null(False).to_numpy()
        if not reviews["read"].filter(inside).any():
            raise InputError(
                f"--compare found no review with a text in {span_name(*span)}. The dates run "
                f"from {day_name(known[0])} to {day_name(known[-1])}."
            )
        is_cut_short = calendar.periods["partial"][-1] and span[1] > known[-1]
        name = span_name(span[0], known[-1] if is_cut_short else span[1])
        sides.append(Side(name, reviews.filter(inside), span))
    return sides


def compare(
    topics: pl.DataFrame, mentions: pl.DataFrame, before: Side, after: Side
) -> pl.DataFrame:
    """Each topic's share on both sides, and their difference with Newcombe's 95% interval.

    The last row is for negative reviews as a whole.
    """
    counts, totals = np.zeros((2, 2, len(topics) + 1), np.int64)
    for at, side in enumerate((before, after)):
        mentioning = mention_matrix(mentions, side.reviews["row"], len(topics)).sum(axis=0)
        counts[at] = [*mentioning[topics["number"]], (side.reviews["polarity"] == "negative").sum()]
        totals[at] = [side.reviews["read"].sum()] * len(topics) + [len(side.reviews)]
    shares = counts / totals
    middle = (counts + _Z**2 / 2) / (totals + _Z**2)
    reach = _Z * np.sqrt(counts * (1 - shares) + _Z**2 / 4) / (totals + _Z**2)
    below, above = shares - (middle - reach), middle + reach - shares
    difference = shares[1] - shares[0]
    low, high = difference - np.hypot(below[1], above[0]), difference + np.hypot(above[1], below[0])
    # Among few reviews, the interval is too sure of a single mention.
    higher_here = np.array([high < 0, low > 0]) & (counts >= _LEAST_MISSED)
    only_here = (shares[::-1] <= _TRACE * shares) & (shares * totals.min(axis=0) >= _LEAST_MISSED)
    verdicts = np.select([*only_here & higher_here, *higher_here], [GONE, NEW, DOWN, UP], UNCLEAR)
    half_width = np.where(difference > 0, difference - low, high - difference)
    overall = pl.DataFrame({"topic": [OVERALL]})
    return pl.concat(
        [topics.select("topic", "kind", "parent"), overall], how="diagonal"
    ).with_columns(
        reviews_before=counts[0],
        reviews_after=counts[1],
        total_before=totals[0],
        total_after=totals[1],
        share_before=shares[0],
        share_after=shares[1],
        difference=difference,
        low=low,
        high=high,
        verdict=pl.Series(verdicts.tolist()),
        stands_out=(verdicts != UNCLEAR) & (np.abs(difference) * _Z > _STRICT_Z * half_width),
    )

"""Which dates can be trusted, and the periods that they fall in."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import cast

import numpy as np
import polars as pl

from sentirule.errors import InputError

UNITS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
IMPORT_DAY, STRAY = "on the day of an import", "far from all the others"
MOST_PERIODS = 4000
DAY = timedelta(1)
_YEAR = 365
_OUTER_SHARE = 0.1  # of the reviews, at either end: only these may be strays, or lose detail
_ENOUGH_IN_PERIOD = 6
_DAYS_AROUND, _CROWD_RATIO, _LEAST_CROWD, _ANGRIER = 43, 2.0, 12, 0.25
# How many days back each unit reaches when it is chosen for the user. Earlier reviews go by year.
_REACH = {"day": 45, "week": 240, "month": 3 * _YEAR, "quarter": 7 * _YEAR, "year": 0}
_SCHEMA = pl.Schema({"period": pl.Date, "end": pl.Date, "label": pl.String, "partial": pl.Boolean})


@dataclass(frozen=True)
class Calendar:
    """`periods` has each one's first day (`period`), `end`, `label`, and if it is `partial`."""

    unit: str
    periods: pl.DataFrame

    def period_of(self, dates: pl.Series) -> pl.Series:
        if self.periods.is_empty():
            return dates
        starts = self.periods["period"]
        numbers = starts.search_sorted(dates, "right").cast(pl.Int64) - 1
        return starts.gather(numbers.set(dates.is_null(), None))


def doubt_dates(dates: pl.Series, negative: pl.Series) -> pl.Series:
    """Why each date is unlikely to say when its review was written, or null."""
    doubts = pl.repeat(None, len(dates), dtype=pl.String, eager=True)
    if (bunched := _import_day(dates, negative)) is not None:
        doubts = doubts.set(dates.eq_missing(bunched), IMPORT_DAY)
    days = np.sort(dates.filter(doubts.is_null()).drop_nulls().to_physical().to_numpy())
    if not len(days):
        return doubts
    outer, gaps = int(_OUTER_SHARE * len(days)), np.diff(days)
    span = days[-1 - outer] - days[outer]
    # Old reviews may well be sparse, so they must lie further off than late ones.
    early = np.flatnonzero(gaps[:outer] > max(span, 3 * _YEAR))
    late = np.flatnonzero(gaps[::-1][:outer] > max(span, _YEAR))
    first, last = days[early.max(initial=-1) + 1], days[-2 - late.max(initial=-1)]
    stray = ~dates.to_physical().is_between(int(first), int(last)).fill_null(True)
    return doubts.set(stray & doubts.is_null(), STRAY)


def _import_day(dates: pl.Series, negative: pl.Series) -> date | None:
    """A day with a large share of all reviews, unless they are much angrier, as in an outage."""
    days = dates.drop_nulls().alias("day").value_counts(sort=True, name="count")
    if len(days) <= 10:
        return None
    day, most = days.row(0)
    if most < max(0.15 * dates.count(), 5 * days["count"][3]):
        return None
    content = 1 - negative.filter(dates == day).to_numpy().mean()
    usually = 1 - negative.filter(dates != day).to_numpy().mean()
    return None if content < 0.6 * usually else day


def angry_crowds(day_of: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Which days have far more reviews than those around them, and far angrier ones.

    `day_of` numbers each review's day from 0, and `negative` is 1 for a negative review.
    """
    counts = np.bincount(day_of)
    usual = pl.Series(counts).rolling_median(_DAYS_AROUND, min_samples=1, center=True).to_numpy()
    crowded = counts >= np.maximum(_CROWD_RATIO * usual, _LEAST_CROWD)
    anger = negative[~crowded[day_of]].mean()
    return crowded & (np.bincount(day_of, negative) / counts > anger + _ANGRIER)


def make_calendar(dates: pl.Series, unit: str | None = None) -> Calendar:
    """Every period from the first date to the last. Without a unit, one that suits recent dates."""
    dates = dates.drop_nulls().sort()
    if dates.is_empty():
        return Calendar("", pl.DataFrame(schema=_SCHEMA))
    first, last = dates[0], dates[-1]
    usual_gap = cast(float, dates.unique().sort().to_physical().diff().median() or 1)
    detailed_from = first
    if unit is None:
        unit = _choose_unit(dates, usual_gap)
        reach = last - _REACH[unit] * DAY
        if unit in ("month", "quarter", "year"):
            reach = date((reach + _YEAR // 2 * DAY).year, 1, 1)
        detailed_from = max(first, min(reach, last))
    starts = _starts(detailed_from, last, unit)
    if len(starts) > MOST_PERIODS:
        raise InputError(
            f"The dates span {len(starts):,} {unit}s, which is over the limit of "
            f"{MOST_PERIODS:,} periods. Choose a longer --period."
        )
    ends = starts.dt.offset_by(UNITS[unit]).dt.offset_by("-1d")
    rows = []
    for year in range(first.year, (starts[0] - DAY).year + 1) if first < starts[0] else ():
        end = min(date(year, 12, 31), starts[0] - DAY)
        label = str(year) if (end + DAY).year > year else f"{year} to {end.day} {end:%b}"
        rows.append((date(year, 1, 1), end, label, False))
    for start, end in zip(starts, ends, strict=True):
        missing = max((first - start).days, 0) + max((end - last).days, 0)
        partial = missing > max(2 * usual_gap, ((end - start).days + 1) / 10)
        rows.append((start, end, period_name(start, unit), partial))
    return Calendar(unit, pl.DataFrame(rows, _SCHEMA, orient="row"))


def _choose_unit(dates: pl.Series, usual_gap: float) -> str:
    last = dates[-1]
    span = (last - dates[int(_OUTER_SHARE * len(dates))]).days
    if usual_gap >= _YEAR:
        return "year"
    if span <= 21 and usual_gap < 7:
        return "day"
    if span <= 100 and usual_gap < 28:
        return "week"
    recent = int((dates > last - _YEAR * DAY).sum())
    if span <= 2 * _YEAR or (recent >= 12 * _ENOUGH_IN_PERIOD and usual_gap < 85):
        return "month"
    return "quarter" if span <= 5 * _YEAR or recent >= 4 * _ENOUGH_IN_PERIOD else "year"


def _starts(first: date, last: date, unit: str) -> pl.Series:
    return pl.date_range(
        pl.Series([first]).dt.truncate(UNITS[unit])[0], last, UNITS[unit], eager=True
    )


def day_name(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def period_name(start: date, unit: str) -> str:
    if unit == "quarter":
        return f"Q{(start.month + 2) // 3} {start.year}"
    if unit in ("day", "week"):
        return day_name(start)
    return f"{start:%b %Y}" if unit == "month" else str(start.year)


def span_name(first: date, last: date) -> str:
    """The shortest plain name for some days: "Aug to Sep 2025", "14 May 2025" or "2024"."""
    if first.day == 1 and (last + DAY).day == 1:
        unit = "year" if (first.month, last.month) == (1, 12) else "month"
    else:
        unit = "day"
    opening, closing = period_name(first, unit).split(), period_name(last, unit).split()
    while opening and opening[-1:] == closing[len(opening) - 1 : len(opening)]:
        opening.pop()
    return " ".join([*opening, "to", *closing] if opening else closing)

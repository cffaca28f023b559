"""What changed: each topic, the share of negative reviews and the rating, tested over time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy import sparse

from sentirule.insights.changes import (
    Change,
    History,
    further_changes,
    split_days,
    strongest_change,
)
from sentirule.insights.mix import split_change
from sentirule.insights.periods import DAY, angry_crowds
from sentirule.insights.slopes import as_slope
from sentirule.insights.topics import OVERALL, PROBLEM

RATING, NPS = "(average rating)", "(NPS)"  # like OVERALL, rows that are about no one topic
RISE, FALL, SPIKE, DIP = "rise", "fall", "spike", "dip"
FALSE_DISCOVERY_RATE = 0.05
MIN_MENTIONS = 5
# The share of the allowance for false alarms that each kind of measure gets, a topic having 1.
_PROBLEM_WEIGHT, _OVERALL_WEIGHT = 4.0, 12.0
# In a large file, changes that nobody could see in a chart are certain too.
_VISIBLE = {RATING: 0.15, NPS: 5.0}
_VISIBLE_SHARE, _VISIBLE_RATIO = 0.05, 1.3
_PART_OF_A_CROWD = 1.5  # times its usual share; a topic below that is only crowded out
_MAIN_PROBLEM = 0.15  # of the change in negative reviews
_PRESENT_DAYS, _PRESENT_REVIEWS, _LONG_HISTORY_DAYS = 365, 500, 550
_EPOCH = date(1970, 1, 1)
_TRENDS = pl.Schema(
    {"topic": pl.String, "direction": pl.String, "q_value": pl.Float64, "flagged": pl.Boolean}
    | {"since": pl.Date, "share_before": pl.Float64, "share_after": pl.Float64, "shape": pl.String}
)
_CHANGES = pl.Schema(
    {"topic": pl.String, "shape": pl.String, "since": pl.Date, "until": pl.Date}
    | dict.fromkeys(("before", "after", "within", "mix"), pl.Float64)
    | {"group": pl.String, "group_is": pl.String, "problem": pl.String}
    | {"before_since": pl.Date, "after_since": pl.Date, "gradual": pl.Boolean}
    | {"length_ratio": pl.Float64, "q_value": pl.Float64}
)


@dataclass(frozen=True)
class Trends:
    """`tests` has a row for each topic, and `changes` one for each change that is sure and visible.

    `now` has the present share of each topic for which that is not simply its share of the file.
    `present_since` is where the present begins, in a file that also has a distant past.
    """

    tests: pl.DataFrame
    changes: pl.DataFrame
    now: dict[str, float]
    present_since: date | None


@dataclass(frozen=True)
class _Measure:
    """`counted` marks the reviews that it is measured on."""

    name: str
    weight: float
    counted: np.ndarray
    history: History
    values: np.ndarray | sparse.csc_array

    def dense(self) -> np.ndarray:
        return self.values if isinstance(self.values, np.ndarray) else self.values.toarray()[:, 0]


def find_trends(reviews: pl.DataFrame, topics: pl.DataFrame, mentioned: sparse.csc_array) -> Trends:
    """Test the plain figures that a chart would show, then say how the groups account for them.

    `mentioned` has a row for each of `reviews` and a column for each of `topics`. The q-values
    allow for the number of measures, by Benjamini-Hochberg with weights.
    """
    dated = reviews["period"].is_not_null().to_numpy()
    timeline = _Timeline(reviews.filter(dated), topics, mentioned[dated])
    measures = list(timeline.measures()) if dated.any() else []
    found = [strongest_change(measure.history) for measure in measures]
    weights = np.array([measure.weight for measure in measures])
    p_values = np.array([p_value for p_value, _ in found])
    q_values = _q_values(np.where(weights > 0, p_values, np.nan), weights)
    tests, changes, now, present = [], [], {}, timeline.start_of_present()
    for measure, (_, strongest), q_value in zip(measures, found, q_values, strict=True):
        history, sure = measure.history, []
        if q_value <= FALSE_DISCOVERY_RATE:
            most_p = FALSE_DISCOVERY_RATE * measure.weight / weights.sum()
            every = _stages(history, as_slope(history, further_changes(history, strongest, most_p)))
            sure = _stages(history, [s.change for s in every if _is_visible(measure.name, s)])
            changes += [timeline.describe(measure, stage) | {"q_value": q_value} for stage in sure]
        if len(history.days) and (sure or present):
            now[measure.name] = _present_level(history, [stage.change for stage in sure], present)
        if measure.name not in _VISIBLE and (stages := sure or _stages(history, strongest)):
            tests.append(_test_row(measure.name, stages[-1], q_value, bool(sure)))
    table = pl.DataFrame(tests, _TRENDS, orient="row").fill_nan(None)
    table = table.sort("q_value", nulls_last=True, maintain_order=True)
    return Trends(table, pl.DataFrame(changes, _CHANGES), now, _date(present) if present else None)


def _present_level(history: History, changes: list[Change], present: int | None) -> float:
    """The mean since the last step, without the episodes that have ended or the distant past."""
    step, ordinary = split_days(history.days, changes)
    latest = ordinary & (step == step[ordinary].max())
    ends_of_slopes = [change.middle[1] for change in changes if change.middle]
    recent = latest & (history.days >= max([present or history.days[0], *ends_of_slopes]))
    return history.mean(recent if recent.any() else latest)


@dataclass(frozen=True)
class _Stage:
    """A change, with the days that are compared to measure it and their means."""

    change: Change
    before_days: np.ndarray
    after_days: np.ndarray
    before: float
    after: float
    until: int | None

    @property
    def shape(self) -> str:
        shapes = (FALL, RISE) if self.change.last is None else (DIP, SPIKE)
        return shapes[self.after > self.before]


def _stages(history: History, changes: list[Change]) -> list[_Stage]:
    """A step is measured between its neighbours, and an episode against the time around it."""
    days, stages = history.days, []
    step, ordinary = split_days(days, changes)
    onsets = sorted(change.first for change in changes if change.last is None)
    for change in changes:
        number = int(np.searchsorted(onsets, change.first, "right"))
        if change.middle:
            early, late = change.middle
            before, after, until = ordinary & (days < early), ordinary & (days >= late), None
        elif change.last is None:
            before, after = ordinary & (step == number - 1), ordinary & (step == number)
            until = onsets[number] - 1 if number < len(onsets) else None
        else:
            before, after = (
                ordinary & (step == number),
                (days >= change.first) & (days <= change.last),
            )
            until = change.last
        means = history.mean(before), history.mean(after)
        if not np.isnan(means).any():
            stages.append(_Stage(change, before, after, *means, until))
    return stages


def _is_visible(name: str, stage: _Stage) -> bool:
    low, high = sorted((stage.before, stage.after))
    if name in _VISIBLE:
        return high - low >= _VISIBLE[name]
    return high - low >= _VISIBLE_SHARE or high > _VISIBLE_RATIO * low


def _test_row(name: str, stage: _Stage, q_value: float, flagged: bool) -> tuple[object, ...]:
    """A measure's latest move, which for an episode is its end."""
    since, shares = stage.change.first, (stage.before, stage.after)
    if stage.change.last is not None:
        since, shares = stage.change.last + 1, shares[::-1]
    direction = "rising" if shares[1] > shares[0] else "falling"
    return name, direction, q_value, flagged, _date(since), *shares, stage.shape


class _Timeline:
    """The dated reviews, by day."""

    def __init__(self, reviews: pl.DataFrame, topics: pl.DataFrame, mentioned: sparse.csc_array):
        self.reviews, self.topics, self.mentioned = reviews, topics, mentioned
        dates, periods = (reviews[name].to_physical().to_numpy() for name in ("date", "period"))
        self.days, firsts, self.day_of = np.unique(dates, return_index=True, return_inverse=True)
        self.periods = periods[firsts]
        self.read = reviews["read"].to_numpy()
        self.negative = (reviews["polarity"] == "negative").to_numpy().astype(float)
        self.groups, self.words = reviews["group_number"].to_numpy(), reviews["words"].to_numpy()
        self.group_names = dict(reviews.select("group_number", "group").unique().iter_rows())

    def start_of_present(self) -> int | None:
        """In a long history, the period a year before the end, or as far back as has enough."""
        if self.read.sum() <= _PRESENT_REVIEWS or np.ptp(self.days) <= _LONG_HISTORY_DAYS:
            return None
        enough = np.sort(self.day_of[self.read])[-_PRESENT_REVIEWS]
        start = self.periods[min(enough, self.days.searchsorted(self.days[-1] - _PRESENT_DAYS + 1))]
        return int(start) if start > self.days[0] else None

    def measures(self) -> Iterator[_Measure]:
        read = np.bincount(self.day_of, self.read, len(self.days))
        crowded = angry_crowds(self.day_of, self.negative)
        for number, (name, kind) in enumerate(self.topics.select("topic", "kind").iter_rows()):
            column = self.mentioned[:, [number]]
            hits = np.bincount(self.day_of[column.indices], minlength=len(self.days))
            weight = (_PROBLEM_WEIGHT if kind == PROBLEM else 1.0) * (hits.sum() >= MIN_MENTIONS)
            # An outage lowers the share of every other topic, and that is no news of them.
            usual = hits[~crowded].sum() / max(read[~crowded].sum(), 1)
            telling = ~crowded | (hits > _PART_OF_A_CROWD * usual * read)
            tally = np.column_stack([read - hits, hits]) * telling[:, None]
            history = self._history(tally, np.arange(2.0), 1)
            yield _Measure(name, weight, self.read, history, column)
        yield self._overall(OVERALL, self.negative, 1)
        if self.reviews["nps"].count():
            yield self._overall(NPS, self.reviews["nps"].to_numpy(), -1)
        elif self.reviews["stars"].count():
            yield self._overall(RATING, self.reviews["stars"].to_numpy(), -1)

    def _overall(self, name: str, values: np.ndarray, alarming: int) -> _Measure:
        counted = ~np.isnan(values)
        levels, level_of = np.unique(values[counted].round(2), return_inverse=True)
        cells = self.day_of[counted] * len(levels) + level_of
        tally = np.bincount(cells, minlength=len(self.days) * len(levels)).reshape(-1, len(levels))
        return _Measure(
            name, _OVERALL_WEIGHT, counted, self._history(tally, levels, alarming), values
        )

    def _history(self, tally: np.ndarray, levels: np.ndarray, alarming: int) -> History:
        return History(self.days, self.periods, tally, levels, alarming).take(tally.sum(axis=1) > 0)

    def describe(self, measure: _Measure, stage: _Stage) -> dict[str, object]:
        days = measure.history.days
        before, after = (
            np.isin(self.days, days[side])[self.day_of] & measure.counted
            for side in (stage.before_days, stage.after_days)
        )
        split = split_change(measure.dense(), self.groups, before, after)
        group = self.group_names.get(split.group)
        is_overall, middle = measure.name in (OVERALL, *_VISIBLE), stage.change.middle
        return {
            "topic": measure.name,
            "shape": stage.shape,
            "since": _date(stage.change.first),
            "until": None if stage.until is None else _date(stage.until),
            "before": stage.before,
            "after": stage.after,
            "within": split.within,
            "mix": split.mix,
            "group": group,
            "group_is": None if group is None else split.role,
            "problem": self._main_problem(before, after) if is_overall else None,
            "before_since": _date(days[stage.before_days][0]),
            "after_since": _date(middle[1] if middle else stage.change.first),
            "gradual": middle is not None,
            "length_ratio": self.words[after].mean() / self.words[before].mean(),
        }

    def _main_problem(self, before: np.ndarray, after: np.ndarray) -> str | None:
        """The problem that moved most with the negative reviews, if it moved enough to matter."""
        problems = ((self.topics["kind"] == PROBLEM) & self.topics["parent"].is_null()).to_numpy()
        overall = self.negative[after].mean() - self.negative[before].mean()
        before, after = before & self.read, after & self.read
        if not (problems.any() and before.any() and after.any()):
            return None
        difference = after / after.sum() - before / before.sum()
        if difference @ self.negative * np.sign(overall) < abs(overall) / 2:
            return None  # it came with ratings that have no text
        moves = (difference @ self.mentioned) * problems * np.sign(overall)
        matters = moves.max() > _MAIN_PROBLEM * abs(overall)
        return self.topics["topic"][int(moves.argmax())] if matters else None


def _date(day: int) -> date:
    return _EPOCH + int(day) * DAY


def _q_values(p_values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    q_values, tested = p_values.copy(), np.flatnonzero(~np.isnan(p_values))
    weighted = p_values[tested] * weights[tested].sum() / weights[tested]
    order = np.argsort(weighted)
    stepped = weighted[order] / np.arange(1, len(order) + 1)
    q_values[tested[order]] = np.minimum(np.minimum.accumulate(stepped[::-1])[::-1], 1)
    return q_values

"""The page's charts over time, and the changes that each one shows."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from sentirule.insights.analysis import Analysis
from sentirule.insights.periods import DAY, day_name, make_calendar, span_name
from sentirule.insights.summary import period_table
from sentirule.insights.topics import OVERALL, PRAISE, PROBLEM, REQUEST
from sentirule.insights.trends import DIP, NPS, RATING, RISE, SPIKE

VOLUME = "(reviews)"
_TITLES = {RATING: "Average rating", NPS: "NPS", OVERALL: "Negative reviews", VOLUME: "Reviews"}
_COLUMNS = {RATING: "stars", NPS: "nps", VOLUME: "reviews"}
_AROUND = 21 * DAY  # what a chart by day shows on either side of a short episode
_SHARP = 93 * DAY  # a longer episode is no spike
_RECENT = 365 * DAY  # an older change is history, not news
_FIRST_CHARTS = 8
_THIN = 10  # reviews; a figure from fewer is drawn apart from the line
_TRACE = 0.1  # of a topic's present share; with no more than this before, it is new


@dataclass(frozen=True)
class Event:
    """A row of the analysis's `changes`, as the page tells it."""

    shape: str
    since: date
    until: date | None
    before: float
    after: float
    within: float | None
    mix: float | None
    group: str | None
    group_is: str | None
    problem: str | None
    before_since: date
    after_since: date
    gradual: bool
    length_ratio: float
    when: str  # "since Sep 2025" or "on 14 May 2025"
    count: int
    daily: tuple[float, float] | None  # if it is brief, its reviews a day and the usual number
    recent: bool

    @property
    def ended(self) -> bool:
        return self.shape in (SPIKE, DIP)

    @property
    def upward(self) -> bool:
        return self.shape in (RISE, SPIKE)

    @property
    def size(self) -> float:
        return abs(self.after - self.before)

    @property
    def is_new(self) -> bool:
        return self.shape == RISE and self.before <= _TRACE * self.after

    @property
    def is_sharp(self) -> bool:
        return self.until is not None and self.until - self.since <= _SHARP


@dataclass(frozen=True)
class Story:
    """What happened to a topic or an overall measure. `events` are the latest first."""

    measure: str
    title: str
    kind: str
    query: dict[str, int]
    events: list[Event]

    @property
    def news(self) -> Event | None:
        """The recent step that led to the present level, or else a recent episode."""
        recent = [event for event in self.events if event.recent]
        lasting = [event for event in recent if event.until is None]
        return next(iter(lasting or [event for event in recent if event.ended]), None)

    def larger_than(self, event: Event) -> Event | None:
        """An earlier step that dwarfs this one, without which it would mislead."""
        steps = [e for e in self.events if not e.ended and e.since < event.since]
        largest = max(steps, key=lambda step: step.size, default=None)
        return largest if largest and not event.ended and largest.size > 2 * event.size else None

    def is_bad(self, event: Event) -> bool:
        return event.upward != (self.kind in (PRAISE, RATING, NPS))

    @property
    def urgency(self) -> tuple[bool, bool, int, float]:
        """Problems that are growing come first, then other news, then the larger change."""
        event = self.news or self.events[0]
        growing = self.kind == PROBLEM and event.recent and event.until is None and event.upward
        order = {PROBLEM: 0, REQUEST: 1, PRAISE: 2}.get(self.kind, 3)
        return not growing, not event.recent, order, -event.size


@dataclass(frozen=True, eq=False)
class Chart:
    """A story by period or, around a brief event, by day. `events` are those that it can show."""

    number: int
    story: Story
    unit: str
    events: list[Event]
    points: dict[str, list[object]]


class Timeline:
    """The stories of rating, sentiment and volume (`overall`), and of the `topics` that changed."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.periods = analysis, analysis.periods
        self.dated = analysis.rows.filter(pl.col("period").is_not_null()).drop("text")
        found = analysis.tags.group_by("topic").agg("row")
        times = analysis.rows.select("date", "period")
        self.pairs = {topic: times[rows].drop_nulls() for topic, rows in zip(*found, strict=True)}
        self.overall: list[Story] = []
        self.topics: dict[str, Story] = {}
        self.charts: list[Chart] = []
        if self.dated.is_empty():
            return
        self.first, self.last = self.dated["date"].sort().gather([0, -1])
        rating = NPS if "nps" in self.periods.columns else RATING
        for name in (*([rating] if self.dated["stars"].count() else []), OVERALL, VOLUME):
            query = {"polarity": 0} if name == OVERALL else {}
            self.overall.append(self._story(name, _TITLES[name], name, query))
        changed = set(analysis.changes["topic"])
        stories = [
            self._story(name, name, kind, {"topic": number})
            for number, (name, kind) in enumerate(analysis.topics["topic", "kind"].iter_rows())
            if name in changed
        ]
        self.topics = {s.measure: s for s in sorted(stories, key=lambda story: story.urgency)}
        *figures, volume = self.overall
        for story in (*figures, *self.topics.values(), volume):
            self._add_charts(story, with_days=story.kind != OVERALL or not self._repeats(story))

    @property
    def present(self) -> str:
        """The name of the period with which the present begins, in a long history."""
        return self.start_name(date.fromisoformat(self.analysis.health["present_since"]))

    def first_charts(self) -> set[int]:
        """The numbers of the charts that are seen before "Show all": overall ones, and news."""
        unit = self.analysis.health["period"]
        overall = [c for c in self.charts if "topic" not in c.story.query and c.unit == unit]
        news = [c for c in self.charts if c not in overall and any(e.recent for e in c.events)]
        return {chart.number for chart in overall + news[: _FIRST_CHARTS - len(overall)]}

    def shares(self, topic: str) -> list[float]:
        """A topic's share in each period, for a small picture. Thin periods count for less."""
        periods = self.periods.filter(~self._by_year())
        return (self._counts(topic, periods, "period") / periods["with_text"].clip(_THIN)).to_list()

    def _by_year(self) -> pl.Expr:
        """Which periods are the early years of a history that is otherwise counted more finely."""
        return pl.col("label").str.contains(r"^\d{4}") & (self.analysis.health["period"] != "year")

    def _repeats(self, negative: Story) -> bool:
        """Whether the rating's story already has the days on which negative reviews surged."""
        told = {event.since for event in self.overall[0].events if event.daily}
        return negative is not self.overall[0] and all(
            e.since in told for e in negative.events if e.daily
        )

    def _story(self, name: str, title: str, kind: str, query: dict[str, int]) -> Story:
        changes = self.analysis.changes.filter(topic=name).sort("since", descending=True)
        if name == OVERALL:
            behind = self.dated.filter(polarity="negative")["date"]
        else:
            behind = (self.pairs[name] if "topic" in query else self.dated)["date"]
        horizon = min(self.last - _RECENT, self.periods["period"].tail(2)[0])
        events = []
        for change in changes.drop("topic", "q_value").iter_rows(named=True):
            first, until = change["since"], change["until"]
            last, ended = until or self.last, change["shape"] in (SPIKE, DIP)
            events.append(
                Event(
                    **change,
                    when=self._when(first, until, ended),
                    count=int(behind.is_between(first, last).sum()),
                    daily=self._daily(first, last) if self._is_brief(first, until) else None,
                    recent=(last if ended or change["gradual"] else first) >= horizon,
                )
            )
        return Story(name, title, kind, query, events)

    def _add_charts(self, story: Story, with_days: bool) -> None:
        def add(unit: str, events: list[Event], table: pl.DataFrame, by: str) -> None:
            points = self._points(story, table, by)
            self.charts.append(Chart(len(self.charts), story, unit, events, points))

        brief = [event for event in story.events if event.daily and with_days]
        lasting = [event for event in story.events if event not in brief]
        while brief:
            first = max(brief[0].since - _AROUND, self.first)
            last = min((brief[0].until or self.last) + _AROUND, self.last)
            days = make_calendar(pl.Series([first, last]), "day").periods
            table = period_table(self.dated.with_columns(period="date"), days)
            add("day", [event for event in brief if event.since >= first], table, "date")
            brief = [event for event in brief if event.since < first]
        if lasting or "topic" not in story.query:
            # A year's volume would dwarf the months beside it.
            table = self.periods.filter(~self._by_year()) if story.kind == VOLUME else self.periods
            add(self.analysis.health["period"], lasting, table, "period")

    def _is_brief(self, first: date, last: date | None) -> bool:
        """Whether a change is shorter than the periods could show."""
        on_edges = first in self.periods["period"] and (last is None or last in self.periods["end"])
        return not on_edges and (last or self.last) - first <= _AROUND

    def start_name(self, first: date) -> str:
        label = self.periods.filter(period=first)["label"]
        return label[0] if len(label) and " to " not in label[0] else day_name(first)

    def lately(self, event: Event) -> str:
        """The periods in which a gradual change has its present level."""
        return span_name(event.after_since, self.periods["end"][-1])

    def _when(self, first: date, last: date | None, ended: bool) -> str:
        if last is None:
            return f"since {self.start_name(first)}"
        name = span_name(first, last)
        if " to " in name:
            return f"from {name}" if ended else f"for {name}"
        return f"{'on' if first == last else 'in'} {name}"

    def _daily(self, first: date, last: date) -> tuple[float, float]:
        dates, days = self.dated["date"], (last - first).days + 1
        opening, closing = max(first - _AROUND, self.first), min(last + _AROUND, self.last)
        inside, near = (
            int(dates.is_between(*s).sum()) for s in ((first, last), (opening, closing))
        )
        return inside / days, (near - inside) / max((closing - opening).days + 1 - days, 1)

    def _counts(self, topic: str, table: pl.DataFrame, by: str) -> pl.Series:
        found = self.pairs.get(topic)
        counts = {} if found is None else dict(found[by].value_counts().iter_rows())
        return pl.Series([counts.get(start, 0) for start in table["period"]], dtype=pl.Int64)

    def _points(self, story: Story, table: pl.DataFrame, by: str) -> dict[str, list[object]]:
        """For the script: each point's figure, and the `level` that the text gives for its time."""
        if story.kind in _COLUMNS:
            counts, values = table["reviews"], table[_COLUMNS[story.kind]]
            totals = table["reviews" if story.kind == VOLUME else "rated"]
        else:
            is_topic = "topic" in story.query
            counts = self._counts(story.measure, table, by) if is_topic else table["negative"]
            totals = table["with_text" if is_topic else "reviews"]
            values = (counts / totals).fill_nan(None)
        start, end = pl.col("period"), pl.col("end")
        level = pl.lit(story.events[-1].before if story.events else None, pl.Float64)
        for event in sorted(story.events, key=lambda event: (event.ended, event.since)):
            inside = (start >= event.since) & (end <= (event.until or date.max))
            late = (start >= event.after_since).sum().cast(int)
            way = (inside.cum_sum() - (late + 1) / 2) / (inside.sum() - late)
            part = way.clip(0, 1) if event.gradual else 1
            reached = event.before + part * (event.after - event.before)
            level = pl.when(inside).then(reached).otherwise(level)
        return table.select(
            "label",
            "partial",
            **{"from": start.cast(pl.String), "to": end.cast(pl.String)},
            value=values.cast(pl.Float64).round(4),
            count=counts,
            total=totals,
            thin=totals < (pl.lit(totals.filter(totals > 0)).median() / 2).clip(upper_bound=_THIN),
            level=level.round(4),
            byYear=self._by_year(),
        ).to_dict(as_series=False)

"""The page's charts over time, and the changes that each one shows."""

from dataclasses import dataclass, field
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
_THIN = 10  # reviews; a figure from fewer is drawn apart from the line
_TRACE = 0.1  # of a topic's present share; with no more than this before, it is new


@dataclass(frozen=True)
class Event:
    """One change, as the page tells it. `when` reads "since Sep 2025" or "on 14 May 2025"."""

    shape: str
    when: str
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
    length_ratio: float
    count: int
    daily: tuple[float, float] | None  # reviews a day, in a short episode and usually

    @property
    def ended(self) -> bool:
        return self.shape in (SPIKE, DIP)

    @property
    def upward(self) -> bool:
        return self.shape in (RISE, SPIKE)

    @property
    def is_new(self) -> bool:
        return self.shape == RISE and self.before <= _TRACE * self.after


@dataclass
class Chart:
    """`measure` is a topic's name or one of the overall measures. `events` are the latest first."""

    measure: str
    title: str
    kind: str
    query: dict[str, int]
    events: list[Event]
    unit: str = ""
    points: dict[str, list[object]] = field(default_factory=dict)

    @property
    def current(self) -> Event | None:
        """The step that led to the present level."""
        return next((event for event in self.events if event.until is None), None)

    def is_bad(self, event: Event) -> bool:
        return event.upward != (self.kind in (PRAISE, RATING, NPS))

    @property
    def urgency(self) -> tuple[bool, int, float]:
        """What is getting worse now comes first, then problems, then the larger change."""
        event = self.current or self.events[0]
        order = {PROBLEM: 0, REQUEST: 1, PRAISE: 2}.get(self.kind, 3)
        worsening = self.kind == PROBLEM and event.until is None and event.upward
        return not worsening, order, -abs(event.after - event.before)


class Timeline:
    """`overall` has the charts of rating, sentiment and volume, and `topics` those that changed."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.periods = analysis, analysis.periods
        self.dated = analysis.rows.filter(pl.col("period").is_not_null()).drop("text")
        self.pairs = (
            analysis.mentions.select("row", "topic")
            .unique()
            .join(self.dated.select("row", "date", "period"), on="row")
            .partition_by("topic", as_dict=True)
        )
        self.overall: list[Chart] = []
        self.topics: dict[str, Chart] = {}
        if self.dated.is_empty():
            return
        self.first, self.last = self.dated["date"].sort().gather([0, -1])
        rating = NPS if "nps" in self.periods.columns else RATING
        measures = [*([rating] if self.dated["stars"].count() else []), OVERALL, VOLUME]
        for name in measures:
            query = {"polarity": 0} if name == OVERALL else {}
            self.overall.append(self._chart(name, _TITLES[name], name, query))
        changed = set(analysis.changes["topic"])
        for number, (name, kind) in enumerate(analysis.topics.select("topic", "kind").iter_rows()):
            if name in changed:
                self.topics[name] = self._chart(name, name, kind, {"topic": number})

    def shares(self, topic: str) -> list[float]:
        """A topic's share in each period, for a small picture. Thin periods count as nothing."""
        counts = self._counts(topic, self.periods, "period")
        return (counts / self.periods["with_text"].clip(_THIN)).to_list()

    def _chart(self, name: str, title: str, kind: str, query: dict[str, int]) -> Chart:
        changes = self.analysis.changes.filter(topic=name).sort("since", descending=True)
        if name == OVERALL:
            behind = self.dated.filter(polarity="negative")["date"]
        else:
            behind = (self.pairs[(name,)] if "topic" in query else self.dated)["date"]
        events = []
        for change in changes.drop("topic", "q_value").iter_rows(named=True):
            first, last = change["since"], change["until"] or self.last
            count = int(behind.is_between(first, last).sum())
            daily = self._daily(first, last) if self._is_brief(first, change["until"]) else None
            events.append(
                Event(**change, when=self._when(first, change["until"]), count=count, daily=daily)
            )
        chart = Chart(name, title, kind, query, events, self.analysis.health["period"])
        table, by = self.periods, "period"
        if len(events) == 1 and events[0].daily:
            table, by, chart.unit = self._days_around(events[0]), "date", "day"
        chart.points = self._points(chart, table, by)
        return chart

    def _is_brief(self, first: date, last: date | None) -> bool:
        """Whether a change is shorter than the periods could show."""
        on_edges = first in self.periods["period"] and (last is None or last in self.periods["end"])
        return not on_edges and (last or self.last) - first <= _AROUND

    def _when(self, first: date, last: date | None) -> str:
        if last is not None:
            name = span_name(first, last)
            return f"{'from' if ' to ' in name else 'on' if first == last else 'in'} {name}"
        label = self.periods.filter(period=first)["label"]
        return f"since {label[0] if len(label) and ' to ' not in label[0] else day_name(first)}"

    def _daily(self, first: date, last: date) -> tuple[float, float]:
        dates, days = self.dated["date"], (last - first).days + 1
        opening, closing = max(first - _AROUND, self.first), min(last + _AROUND, self.last)
        inside, near = dates.is_between(first, last).sum(), dates.is_between(opening, closing).sum()
        return inside / days, (near - inside) / max((closing - opening).days + 1 - days, 1)

    def _days_around(self, event: Event) -> pl.DataFrame:
        first = max(event.since - _AROUND, self.first)
        last = min((event.until or self.last) + _AROUND, self.last)
        days = make_calendar(pl.Series([first, last]), "day").periods
        return period_table(self.dated.with_columns(period="date"), days)

    def _counts(self, topic: str, table: pl.DataFrame, by: str) -> pl.Series:
        found = self.pairs.get((topic,))
        counts = {} if found is None else dict(found[by].value_counts().iter_rows())
        return pl.Series([counts.get(start, 0) for start in table["period"]], dtype=pl.Int64)

    def _points(self, chart: Chart, table: pl.DataFrame, by: str) -> dict[str, list[object]]:
        """For the script: each point's figure, and the `level` that the text gives for its time."""
        if chart.kind in _COLUMNS:
            counts, values = table["reviews"], table[_COLUMNS[chart.kind]]
            totals = table["reviews" if chart.kind == VOLUME else "rated"]
        else:
            is_topic = "topic" in chart.query
            counts = self._counts(chart.measure, table, by) if is_topic else table["negative"]
            totals = table["with_text" if is_topic else "reviews"]
            values = (counts / totals).fill_nan(None)
        start, level = pl.col("period"), pl.lit(None, pl.Float64)
        for event in reversed(chart.events):
            level = (
                pl.when(level.is_null() & (pl.col("end") >= event.before_since))
                .then(event.before)
                .otherwise(level)
            )
        for event in sorted(chart.events, key=lambda event: (event.ended, event.since)):
            inside = start.is_between(event.since, event.until or self.last)
            level = pl.when(inside).then(event.after).otherwise(level)
        thin = min(_THIN, totals.sort()[-1] / 3)
        return table.select(
            "label",
            "partial",
            **{"from": start.cast(pl.String), "to": pl.col("end").cast(pl.String)},
            value=values.cast(pl.Float64).round(4),
            count=counts,
            total=totals,
            thin=totals < thin,
            level=level.round(4),
        ).to_dict(as_series=False)

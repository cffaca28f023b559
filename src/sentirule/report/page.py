"""The report's page: one file that needs no network."""

import json
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
from markupsafe import Markup

from sentirule import __version__
from sentirule.insights.analysis import Analysis
from sentirule.insights.topics import ASPECT, KINDS, OVERALL, PROBLEM
from sentirule.insights.trends import FALSE_DISCOVERY_RATE
from sentirule.report.quotes import choose_reviews, masked, masked_name, scored_mentions

ASSETS = Path(__file__).parent / "assets"
LEAST_IN_GROUP, MOST_GROUPS = 10, 30
_SET_ASIDE_SHOWN, _SET_ASIDE_CHARACTERS = 100, 1000
_NAME_CHARACTERS = 120
_MASK_MARGIN = 300  # an address that a quote cuts through is still seen whole


def render_page(analysis: Analysis, title: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "percent": _percent,
        "name": _name,
        "signed": _signed,
    }
    return environment.get_template("page.html").render(
        _Page(analysis).context(),
        title=masked_name(title),
        version=__version__,
        asset=lambda name: Markup((ASSETS / name).read_text(encoding="utf-8")),
    )


class _Page:
    """Turns the analysis into what the template and the script need."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.reviews = analysis, analysis.reviews
        self.mentions = scored_mentions(analysis)
        self.groups = analysis.groups.filter(pl.col("reviews") >= LEAST_IN_GROUP).head(MOST_GROUPS)
        in_groups = self.mentions.join(self.groups, on="group", how="semi")
        counts = in_groups.group_by("topic", "group").agg(pl.col("row").n_unique())
        self.by_group = {(topic, group): count for topic, group, count in counts.iter_rows()}
        self.periods: list[dict[str, Any]] = [
            period | {"label": _period_name(period["period"], analysis.health["period"])}
            for period in analysis.periods.to_dicts()
        ]
        # A share of a handful of reviews would only be a spike in a chart.
        self.least_in_period = min(20, max((p["reviews"] for p in self.periods), default=0) // 8)
        self.topics: list[dict[str, Any]] = [
            topic | {"id": n} for n, topic in enumerate(analysis.topics.to_dicts())
        ]

    def context(self) -> dict[str, Any]:
        reviews, trends = self.reviews, self._trends()
        groups = self._groups()
        self._describe_topics(trends)
        chosen = choose_reviews(self.analysis, self.mentions, self.groups["group"].to_list())
        contradictions = self.analysis.contradictions.head(4).join(
            reviews.select("row", "text", "group"), on="row", maintain_order="left"
        )
        return {
            "health": self.analysis.health,
            "rated": self.analysis.health["ranked_by"] == "stars",
            "total": len(reviews),
            "with_stars": reviews["stars"].count(),
            "mean_stars": reviews["stars"].mean(),
            "positive": (reviews["polarity"] == "positive").sum(),
            "dates": [reviews.drop_nulls("period")["date"].sort()[at] for at in (0, -1)]
            if self.periods
            else None,
            "kept": {
                kind: [t for t in self.topics if t["kind"] == kind and not t["new"]]
                for kind in KINDS
            },
            "new": [topic for topic in self.topics if topic["new"]],
            "topics": self.topics,
            "periods": self.periods,
            "least_in_period": self.least_in_period,
            "trends": trends,
            "tested": self.analysis.trends["q_value"].count(),
            "false_discovery_rate": FALSE_DISCOVERY_RATE,
            "groups": groups,
            "n_groups": len(self.analysis.groups),
            "least_in_group": LEAST_IN_GROUP,
            "n_contradictions": len(self.analysis.contradictions),
            "contradictions": [c | {"text": masked(c["text"])} for c in contradictions.to_dicts()],
            "readable": self.analysis.set_aside["reason"].unique(maintain_order=True).to_list(),
            "held": len(chosen),
            "data": self._data(chosen, trends),
        }

    def _describe_topics(self, trends: list[dict[str, Any]]) -> None:
        """Add each topic's best quotes, the aspects named beside it, and its trend."""
        names = self.analysis.topics.filter(kind=ASPECT)["topic"].implode()
        is_aspect = pl.col("topic").is_in(names)
        opinions, aspects = self.mentions.filter(~is_aspect), self.mentions.filter(is_aspect)
        best = (
            opinions.sort("score", descending=True, maintain_order=True)
            .unique(["topic", "row"], keep="first", maintain_order=True)
            .unique(["topic", "start", "quote_end", "score"], keep="first", maintain_order=True)
            .group_by("topic", maintain_order=True)
            .head(2)
            .join(self.reviews.select("row", "text"), on="row", maintain_order="left")
        )
        beside = (
            opinions.select("row", "quote_start", "topic")
            .join(aspects.select("row", "quote_start", aspect="topic"), on=["row", "quote_start"])
            .group_by("topic", "aspect")
            .agg(reviews=pl.col("row").n_unique())
            .sort("reviews", "aspect", descending=[True, False])
        )
        moved = {trend["topic"]: trend for trend in trends}
        for topic in self.topics:
            name = topic["topic"]
            topic["quotes"] = [_quote(quote) for quote in best.filter(topic=name).to_dicts()]
            often = beside.filter(pl.col("reviews") >= max(3, topic["reviews"] / 25), topic=name)
            said = " ".join([name, *topic["terms"]])
            topic["beside"] = [aspect for aspect in often["aspect"] if aspect not in said][:4]
            topic["home"] = self._home(topic)
            topic["trend"] = moved.get(name)

    def _home(self, topic: dict[str, Any]) -> dict[str, Any] | None:
        """The group that has most of a topic's reviews, and far more than its share."""
        for group in self.groups.with_row_index("id").to_dicts():
            reviews = self.by_group.get((topic["topic"], group["group"]), 0)
            usual = group["reviews"] / len(self.reviews)
            if reviews >= max(5, topic["reviews"] * max(0.51, 1.5 * usual)):
                return group | {"reviews": reviews}
        return None

    def _trends(self) -> list[dict[str, Any]]:
        """The flagged trends, each with its count of reviews in every period."""
        starts = [period["period"] for period in self.periods]
        by_name = {topic["topic"]: topic for topic in self.topics}
        trends = self.analysis.trends.filter("flagged").to_dicts()
        for trend in trends:
            if trend["topic"] == OVERALL:
                rows = self.reviews.filter(polarity="negative")
                trend |= {"label": "Negative reviews", "query": {"polarity": 0}, "kind": PROBLEM}
            else:
                rows, topic = self.mentions.filter(topic=trend["topic"]), by_name[trend["topic"]]
                trend |= {"label": topic["topic"], "query": {"topic": topic["id"]}}
                trend["kind"] = topic["kind"]
            counts = dict(rows.group_by("period").agg(pl.col("row").n_unique()).iter_rows())
            trend["counts"] = [counts.get(start, 0) for start in starts]
            trend["cut"] = starts.index(trend["since"])
        return sorted(trends, key=lambda trend: KINDS.index(trend["kind"]))

    def _groups(self) -> list[dict[str, Any]]:
        """The larger groups, lowest first, each with its commonest problems."""
        problems = [topic for topic in self.topics if topic["kind"] == PROBLEM]
        groups = self.groups.with_row_index("id").sort(
            "stars", -pl.col("negative") / pl.col("reviews"), "id", nulls_last=True
        )
        listed = groups.to_dicts()
        for group in listed:
            counts = [(t, self.by_group.get((t["topic"], group["group"]), 0)) for t in problems]
            group["problems"] = sorted((c for c in counts if c[1] > 1), key=lambda c: -c[1])[:3]
        return listed

    def _data(self, chosen: pl.DataFrame, trends: list[dict[str, Any]]) -> Markup:
        """What the scripts read. Polarities are 0, 1 and 2, from negative to positive."""

        def position(column: str, values: list[Any]) -> pl.Expr:
            numbers = {value: n for n, value in enumerate(values)}
            return pl.col(column).replace_strict(numbers, default=-1, return_dtype=pl.Int32)

        marks = (
            self.mentions.join(chosen, on="row", how="semi")
            .sort("row", "start", "end", "topic")
            .select(
                "row",
                marks=pl.concat_list(
                    position("topic", [topic["topic"] for topic in self.topics]),
                    "start",
                    "end",
                    pl.col("polarity").to_physical(),
                    (pl.col("score") * 100).cast(pl.Int32),
                ),
            )
            .group_by("row")
            .agg("marks")
        )
        rows = (
            chosen.join(marks, on="row", how="left")
            .sort("row")
            .select(
                "row",
                pl.col("text").map_elements(masked, pl.String),
                pl.col("stars").round(1),
                pl.col("date").cast(pl.String),
                pl.col("group").map_elements(_name, pl.String).alias("group_name"),
                position("group", self.groups["group"].to_list()),
                position("period", [period["period"] for period in self.periods]),
                pl.col("polarity", "sentiment").to_physical(),
                pl.col("lean").round(2),
                pl.col("unexplained").cast(pl.Int8),
                pl.col("contradicts").fill_null(0).round(3),
                pl.col("marks").fill_null([]),
            )
        )
        set_aside = self.analysis.set_aside.group_by("reason", maintain_order=True)
        data = {
            "sampled": len(chosen) < len(self.reviews),
            "leastInPeriod": self.least_in_period,
            "columns": rows.columns,
            "rows": rows.rows(),
            "setAside": [
                (reason, row, masked(text)[:_SET_ASIDE_CHARACTERS])
                for reason, row, text in set_aside.head(_SET_ASIDE_SHOWN).iter_rows()
            ],
            "periods": [period | {"period": str(period["period"])} for period in self.periods],
            "trends": [
                {key: trend[key] for key in ("counts", "query", "kind")} for trend in trends
            ],
        }
        # With no "<" in it, no text can end the script element.
        encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        return Markup(encoded.replace("<", "\\u003c"))


def _quote(mention: dict[str, Any]) -> tuple[str, str, str]:
    """The words before a mention, its own, and those after it."""
    skipped = max(mention["quote_start"] - _MASK_MARGIN, 0)
    first, start, end, last = (
        mention[key] - skipped for key in ("quote_start", "start", "end", "quote_end")
    )
    text = masked(mention["text"][skipped : skipped + last + _MASK_MARGIN])
    return text[first:start], text[start:end], text[end:last]


def _period_name(start: date, unit: str) -> str:
    if unit == "quarter":
        return f"Q{(start.month + 2) // 3} {start.year}"
    if unit in ("day", "week"):
        return f"{start.day} {start:%b %Y}"
    return f"{start:%b %Y}" if unit == "month" else str(start.year)


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 < share < 1 else f"{share:.0%}"


def _name(name: str) -> str:
    return masked_name(name)[:_NAME_CHARACTERS]


def _signed(value: float, digits: int) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")

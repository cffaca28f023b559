"""The report's page: one file that needs no network."""

from functools import cache
from pathlib import Path

import jinja2
import polars as pl
from markupsafe import Markup

from sentirule import __version__
from sentirule.insights.analysis import Analysis
from sentirule.insights.periods import day_name
from sentirule.insights.summary import SIDES
from sentirule.insights.topics import ASPECT, OVERALL
from sentirule.insights.trends import FALSE_DISCOVERY_RATE, NPS, RATING
from sentirule.languages import languages_with, profile
from sentirule.report.groups import describe_groups
from sentirule.report.masking import FILLER, masked, shown_name
from sentirule.report.payload import encode_payload
from sentirule.report.quotes import best_quotes, choose_rows, quotable_mentions
from sentirule.report.timeline import VOLUME, Timeline

ASSETS = Path(__file__).parent / "assets"
_TOPICS_OF_A_QUESTION = 8
_CONTRADICTIONS_SHOWN = 4


def render_page(analysis: Analysis, title: str) -> str:
    groups, timeline = describe_groups(analysis), Timeline(analysis)
    mentions = quotable_mentions(analysis)
    rows = choose_rows(analysis, mentions, groups.listed["group"])
    topics = _topics(analysis)
    return (
        _environment()
        .get_template("page.html")
        .render(
            title=shown_name(title),
            health=analysis.health,
            columns=analysis.dataset.columns,
            scale=analysis.dataset.scale,
            **_totals(analysis),
            topics={topic["topic"]: topic for topic in topics.to_dicts()},
            ranked=topics.filter(pl.col("parent").is_null()).to_dicts(),
            narrower=topics.drop_nulls("parent").sort("reviews", descending=True).to_dicts(),
            quotes=best_quotes(analysis, mentions),
            periods=analysis.periods.to_dicts(),
            timeline=timeline,
            changed=list(timeline.topics.values()),
            tested=analysis.trends["q_value"].count(),
            comparison=analysis.comparison is not None and analysis.comparison.to_dicts(),
            groups=groups,
            questions=_questions(analysis),
            contradictions=_contradictions(analysis),
            n_contradictions=len(analysis.contradictions),
            held=len(rows),
            data=encode_payload(analysis, rows, groups.every, timeline.charts),
        )
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
        optimized=False,  # each template runs once, so compiling it is the larger cost
    )
    environment.filters |= {
        "commas": "{:,}".format,
        "counted": lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
        "percent": _percent,
        "decimals": _decimals,
        "name": shown_name,
        "day": day_name,
        "language": _language_name,
    }
    environment.globals |= {
        "version": __version__,
        "false_discovery_rate": FALSE_DISCOVERY_RATE,
        "asset": lambda name: Markup((ASSETS / name).read_text(encoding="utf-8")),
        **{"OVERALL": OVERALL, "RATING": RATING, "NPS": NPS, "VOLUME": VOLUME},
    }
    return environment


def _totals(analysis: Analysis) -> dict[str, object]:
    counted = analysis.rows.filter("counted")
    polarity, undated = counted["polarity"], counted["date_problem"].drop_nulls()
    return {
        "total": len(counted),
        "with_text": len(analysis.reviews),
        "with_stars": counted["stars"].count(),
        "mean_stars": counted["stars"].mean(),
        "mean_rating": counted["rating"].mean(),
        "nps": counted["nps"].mean(),
        "negative": (polarity == "negative").sum(),
        "positive": (polarity == "positive").sum(),
        "rated": analysis.health["ranked_by"] == "stars",
        "date_problems": undated.value_counts()
        .sort("count", "date_problem", descending=True)
        .rows(),
    }


def _topics(analysis: Analysis) -> pl.DataFrame:
    """With an `id`, and with the costs in the page's unit: NPS points, or else stars."""
    topics = analysis.topics.with_row_index("id")
    costs = ("cost", "cost_low", "cost_high")
    if "nps_cost" in topics.columns:
        return topics.with_columns(pl.col(f"nps_{name}").alias(name) for name in costs)
    return topics


def _questions(analysis: Analysis) -> list[dict[str, object]]:
    """For each question of a survey, its answers and the topics that they raise most."""
    if analysis.answers.is_empty():
        return []
    counts = analysis.topics_by("question").filter(pl.col("parent").is_null())
    is_subject = pl.col("kind") == ASPECT
    counts = counts.filter(~is_subject | is_subject.all().over("question"))
    counts = counts.sort("reviews", descending=True, maintain_order=True)
    described = []
    for number, question in enumerate(analysis.dataset.questions):
        answers = analysis.answers.filter(question=question.name)
        raised = counts.filter(question=question.name).head(_TOPICS_OF_A_QUESTION)
        sides = {side: (answers["sentiment"] == side).sum() for side in SIDES}
        described.append(
            {"id": number, "name": question.name, "slant": question.slant, "reviews": len(answers)}
            | {"topics": raised.to_dicts(), **sides}
        )
    return described


def _contradictions(analysis: Analysis) -> list[dict[str, object]]:
    rows = analysis.rows[analysis.contradictions["row"].head(_CONTRADICTIONS_SHOWN)]
    return [row | {"text": masked(row["text"]).replace(FILLER, "")} for row in rows.to_dicts()]


def _language_name(code: str) -> str:
    return profile(code).name if code in languages_with("language.toml") else code


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 < share < 1 else f"{share:.0%}"


def _decimals(value: float, digits: int, sign: str = "") -> str:
    return f"{value:{sign}z.{digits}f}".replace("-", "−")

"""`sentirule report`: from an export of reviews to one page that says what to fix."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sentirule.cli import options
from sentirule.cli.printing import announce, print_json, print_table
from sentirule.errors import InputError

if TYPE_CHECKING:
    from sentirule.insights.analysis import Analysis

_PRINTED = 5


def report(
    file: options.File,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The HTML page to write.")
    ] = Path("report.html"),
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Also write the tables and topics.toml here.")
    ] = None,
    topics: Annotated[
        Path | None, Option(metavar="FILE", help="Apply an edited topics.toml.")
    ] = None,
    text: options.Text = None,
    rating: options.Rating = None,
    scale: options.Scale = None,
    date: options.Date = None,
    date_order: options.DateOrder = None,
    group: options.Group = None,
    model: options.Model = None,
    aspect_model: Annotated[
        str | None,
        Option(metavar="MODEL", help="The model that judges mentions. By default, the built-in."),
    ] = None,
    overrides: options.Overrides = None,
    language: options.Language = "auto",
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Write one page that says what to fix first, what people love and what has changed.

    \b
    Example:
      sentirule report reviews.csv --group product --export tables
    """
    from sentirule.insights.analysis import analyze
    from sentirule.io.atomic import atomic_output
    from sentirule.io.writing import check_output
    from sentirule.report.export import check_export, write_export
    from sentirule.report.page import render_page
    from sentirule.reviews.source import open_reviews

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the name must end in .html. For tables, use --export DIR.")
    source = open_reviews(
        file,
        text=text,
        rating=rating,
        scale=scale,
        date=date,
        date_order=date_order,
        group=group,
        encoding=encoding,
        sheet=sheet,
        want=("rating", "date", "group"),
        whole=True,
    )
    if export:
        check_export(export, source.files, topics)
        export.mkdir(parents=True, exist_ok=True)
    check_output(output, source.files)
    analysis = analyze(
        source,
        topics=topics,
        language=language,
        model=model,
        aspect_model=aspect_model,
        overrides=overrides,
        seed=seed,
    )
    announce(source.ledger)
    page = render_page(analysis, "standard input" if str(file) == "-" else Path(file).name)
    with atomic_output(output) as stream:
        stream.write(page.encode(errors="replace"))
    if export:
        write_export(analysis, export, topics)
    _print_summary(analysis, as_json)
    announce(f"Wrote {output}" + (f" and the tables in {export}." if export else "."))


def _print_summary(analysis: "Analysis", as_json: bool) -> None:
    import polars as pl

    if as_json:
        trends = analysis.trends.with_columns(pl.col("since").cast(pl.String))
        topics = analysis.topics.to_dicts()
        print_json({"topics": topics, "trends": trends.to_dicts(), "health": analysis.health})
        return
    problems = analysis.topics.filter(kind="problem", new=False).head(_PRINTED)
    rows = problems.select("topic", "reviews", "stars_lost").rows()
    shown = 3 if analysis.health["ranked_by"] == "stars" else 2
    if rows:
        headers = ["Problem", "Reviews", "Stars lost"]
        print_table(headers[:shown], [row[:shown] for row in rows], "What to fix")

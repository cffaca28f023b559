"""`sentirule report`: from an export of reviews to one page that says what to fix."""

from functools import partial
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
        list[Path] | None,
        Option(
            metavar="DIR|FILE.xlsx",
            help="Also write the tables and topics.toml to a folder, or the tables to one "
            "workbook. Repeat it for both.",
        ),
    ] = None,
    topics: Annotated[
        Path | None, Option(metavar="FILE", help="Apply an edited topics.toml.")
    ] = None,
    period: Annotated[
        str | None,
        Option(
            metavar="UNIT",
            help="Count by day, week, month, quarter or year. By default it suits the dates.",
        ),
    ] = None,
    compare: Annotated[
        str | None,
        Option(
            metavar="WHEN",
            help="Compare a period with the one before (latest, 2025-12, 2025-Q4), or two "
            "periods (2025-06,2025-12).",
        ),
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="FILE", help="An earlier export to compare this one with.")
    ] = None,
    text: options.Text = None,
    rating: options.Rating = None,
    scale: options.Scale = None,
    date: options.Date = None,
    date_order: options.DateOrder = None,
    group: options.Group = None,
    keep_repeats: options.KeepRepeats = False,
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
    from sentirule.cli.first_run import compile_scoring
    from sentirule.insights.analysis import analyze
    from sentirule.io.atomic import atomic_output
    from sentirule.io.writing import check_output
    from sentirule.report.export import check_export, is_workbook, write_export
    from sentirule.report.page import render_page
    from sentirule.reviews.dataset import read_dataset

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the name must end in .html. For tables, use --export DIR.")
    if file == baseline == "-":
        raise InputError("Only one of the two files can be standard input.")
    read = partial(
        read_dataset,
        text=text,
        rating=rating,
        scale=scale,
        date=date,
        date_order=date_order,
        group=group,
        encoding=encoding,
        sheet=sheet,
        keep_repeats=keep_repeats,
    )
    dataset, earlier = read(file), None if baseline is None else read(baseline)
    inputs, targets = dataset.files + (earlier.files if earlier else []), export or []
    for target in sorted(targets, key=is_workbook):
        check_export(target, inputs, topics)
        if not is_workbook(target):
            target.mkdir(parents=True, exist_ok=True)
    check_output(output, inputs)
    compile_scoring(for_report=True)
    analysis = analyze(
        dataset,
        topics=topics,
        language=language,
        model=model,
        aspect_model=aspect_model,
        overrides=overrides,
        period=period,
        compare=compare,
        baseline=earlier,
        seed=seed,
    )
    announce(analysis.ledger)
    _announce_caveats(analysis)
    page = render_page(analysis, "standard input" if str(file) == "-" else Path(file).name)
    with atomic_output(output) as stream:
        stream.write(page.encode(errors="replace"))
    for target in targets:
        write_export(analysis, target, topics)
    if as_json:
        _print_numbers(analysis)
    else:
        _print_problems(analysis)
    tables = f" and the tables in {' and '.join(map(str, targets))}" if targets else ""
    announce(f"Wrote {output}{tables}.")


def _announce_caveats(analysis: "Analysis") -> None:
    from sentirule.insights.screening import REVERSED, UNRELATED
    from sentirule.insights.sentiment import LEARNED

    health = analysis.health
    if unread := health["counted"] - health["used"]:
        announce(f"The ratings of {unread:,} of the rows set aside still count.")
    if health["stars"] in (UNRELATED, REVERSED):
        announce("The ratings hardly agree with the texts, so problems are ranked by count.")
    if health["model"] == LEARNED:
        announce("No built-in model has this language, so sentiment was learned from the stars.")


def _print_numbers(analysis: "Analysis") -> None:
    tables = {
        name: getattr(analysis, name) for name in ("topics", "trends", "changes", "comparison")
    }
    listed = {name: table.to_dicts() for name, table in tables.items() if table is not None}
    print_json(listed | {"health": analysis.health})


def _print_problems(analysis: "Analysis") -> None:
    import polars as pl

    problems = analysis.topics.filter(pl.col("parent").is_null(), kind="problem").head(_PRINTED)
    unit, cost = ("NPS points", "nps_cost") if "nps_cost" in problems else ("Stars", "cost")
    header, weight = f"{unit} lost at present", pl.col(cost) * pl.col("share_now")
    if analysis.health["ranked_by"] != "stars":
        header, weight = "Share at present", pl.col("share_now")
    if rows := problems.select("topic", "reviews", weight).rows():
        print_table(["Problem", "Reviews", header], rows, "What to fix")

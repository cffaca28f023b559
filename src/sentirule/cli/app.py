"""The list of commands, in the order that `--help` shows them."""

from typing import Annotated

import typer

import sentirule
from sentirule.cli import aspects, evaluate, mine, predict, report, reproduce, train

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sentirule {sentirule.__version__}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Sentiment analysis of reviews that shows its reasons, on an ordinary CPU.

    \b
    Examples:
      sentirule report reviews.csv -o report.html
      sentirule predict reviews.csv -o scored.csv
      sentirule explain "Lovely screen, but it stopped charging."
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


app.command()(report.report)
app.command()(predict.predict)
app.command()(predict.explain)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(train.rules)
app.command()(mine.mine)
app.add_typer(aspects.app, name="aspects")
app.command()(reproduce.reproduce)

"""`sentirule predict` and `sentirule explain`."""

import sys
from collections import Counter
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from sentirule.cli import options as opt
from sentirule.cli.models import announce_languages, model_for
from sentirule.cli.printing import announce, print_json, print_rich
from sentirule.errors import InputError


def predict(
    file: opt.File,
    model: opt.Model = None,
    output: opt.Output = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add a column with each row's strongest rules.")
    ] = False,
    text: opt.Text = None,
    language: opt.Language = "auto",
    overrides: opt.Overrides = None,
    encoding: opt.Encoding = None,
    sheet: opt.Sheet = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Label each review, in a file of any size.

    The output has the input's rows and columns, then predicted, confidence, p_<class>, mixed and
    status (ok, empty, no-evidence or other-language). Without --model, each row gets the built-in
    model of its own language, and a last column names that language.

    \b
    Examples:
      sentirule predict reviews.csv -o scored.csv --explain
      echo "Arrived late and broken" | sentirule predict -
    """
    from sentirule.cli.streaming import with_columns, worked_ahead
    from sentirule.io.writing import new_column_names, table_writer
    from sentirule.reviews.source import open_reviews

    source = open_reviews(file, text=text, encoding=encoding, sheet=sheet)
    batches = iter(source)
    first = next(batches)
    scorer = model_for(first.text, model, language, overrides)
    names = new_column_names(source.column_names, list(scorer.predict_columns([], explain)))
    if renamed := [new for name, new in names.items() if new != name]:
        announce(f"The input has a column named like ours, so ours are {', '.join(renamed)}.")
    inputs = [*source.files, *(Path(path) for path in (model, overrides) if path)]
    counts: dict[str, Counter[str]] = {"status": Counter(), "language": Counter()}
    default = ".json" if as_json else ".csv"
    with table_writer(output, inputs=inputs, default=default) as write:
        for batch, columns in worked_ahead(
            lambda batch: scorer.predict_columns(batch.text, explain),
            chain([first], batches),
            output,
        ):
            write(with_columns(batch.table, columns, names))
            for name in counts.keys() & columns.keys():
                for counted in columns[name].drop_null().value_counts().to_pylist():
                    counts[name][counted["values"]] += counted["counts"]
    announce(source.ledger)
    if language == "auto":
        announce_languages(counts["language"])
    statuses = counts["status"]
    if statuses.keys() - {"ok"}:
        announce(f"Status: {', '.join(f'{n:,} {s}' for s, n in statuses.most_common())}.")


def explain(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="One review, or - to read it from standard input.")
    ],
    model: opt.Model = None,
    language: opt.Language = "auto",
    overrides: opt.Overrides = None,
    as_json: opt.Json = False,
) -> None:
    """Show which words gave one text its label.

    \b
    Example:
      sentirule explain "Lovely screen, but it stopped charging."
    """
    if text == "-":
        text = _read_standard_input()
    why = model_for([text], model, language, overrides).explain(text)
    if as_json:
        print_json(asdict(why) | {"probabilities": why.probabilities})
    else:
        print_rich(why)


def _read_standard_input() -> str:
    from sentirule.io.limits import MAX_TEXT_BYTES

    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"One text may have {MAX_TEXT_BYTES:,} bytes. For a file, use `predict`.")
    try:
        return data.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8. Give the text as the argument.") from None

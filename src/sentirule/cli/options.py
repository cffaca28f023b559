"""Options that several commands share, so that each has one name and one description."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sentirule.threads import set_threads


def _limit_threads(threads: int | None) -> int | None:
    if threads is not None:
        set_threads(threads)
    return threads


File = Annotated[
    str,
    Argument(
        metavar="FILE",
        show_default=False,
        help="A CSV, TSV, workbook, JSON, JSON Lines, Parquet or text file; a quoted glob; a "
        "folder of text files or tables; or - for standard input.",
    ),
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="OUT",
        readable=False,
        help="A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file to write. "
        "By default the result goes to standard output.",
    ),
]
ModelOutput = Annotated[
    Path, Option("--output", "-o", metavar="MODEL", readable=False, help="The model file to write.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]

Text = Annotated[
    list[str] | None,
    Option(
        "--text",
        metavar="COLUMN",
        help="The column of text; repeat it to join a title and a body. Inferred by default.",
    ),
]
Label = Annotated[
    str | None,
    Option("--label", metavar="COLUMN", help="A column of classes, taken as written; or none."),
]
Rating = Annotated[
    str | None, Option("--rating", metavar="COLUMN", help="A column of ratings, or none.")
]
Classes = Annotated[
    int | None,
    Option("--classes", metavar="2|3|5", help="How many classes the stars become; usually 3."),
]
Scale = Annotated[
    str | None,
    Option(
        "--scale",
        metavar="LOW-HIGH",
        help="The ratings' scale, as in 1-10 or nps. Inferred by default.",
    ),
]
Date = Annotated[str | None, Option("--date", metavar="COLUMN", help="A column of dates, or none.")]
DateOrder = Annotated[
    str | None,
    Option(
        "--date-order", metavar="dmy|mdy|ymd", help="Whether the day, month or year comes first."
    ),
]
Group = Annotated[
    str | None,
    Option(
        "--group", metavar="COLUMN", help="A column to compare by, such as the product; or none."
    ),
]
KeepRepeats = Annotated[
    bool, Option("--keep-repeats", help="Count a record each time that the input holds it.")
]
Encoding = Annotated[
    str | None,
    Option(
        "--encoding", metavar="NAME", help="The file's encoding, as in cp1252. Detected by default."
    ),
]
Sheet = Annotated[
    str | None,
    Option("--sheet", metavar="NAME", help="The workbook's sheet, or the JSON list, to read."),
]

Model = Annotated[
    str | None,
    Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A saved model or a built-in one's name. By default, the built-in model for each "
        "row's language.",
    ),
]
Language = Annotated[
    str,
    Option(
        "--language", metavar="CODE", help="Read every text as this language, such as en or de."
    ),
]
Overrides = Annotated[
    Path | None,
    Option(
        "--overrides",
        metavar="FILE",
        help="A table of words or phrases with a class and a strength, which corrects the model.",
    ),
]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="NAME",
        help="A sentence-transformers model whose embeddings join the features (extra: encoder).",
    ),
]
Seed = Annotated[
    int,
    Option(
        "--seed", metavar="N", min=0, max=2**32 - 1, help="The same seed gives the same result."
    ),
]
Threads = Annotated[
    int | None,
    Option(
        "--threads",
        metavar="N",
        callback=_limit_threads,
        help="The most threads in any pool. By default, one for each core.",
    ),
]

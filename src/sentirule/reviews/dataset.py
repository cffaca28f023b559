"""All the rows of a file or a frame at once, with what a report must know of each."""

import datetime
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow as pa

from sentirule.io.cells import is_missing
from sentirule.io.ledger import Ledger
from sentirule.io.pieces import Pieces
from sentirule.reviews.dates import folded
from sentirule.reviews.questions import Question
from sentirule.reviews.repeats import find_repeats
from sentirule.reviews.scales import Scale
from sentirule.reviews.source import ReviewSource, to_frame
from sentirule.reviews.vocabulary import any_of

_TYPES = {"rating": pl.Float64, "stars": pl.Float64, "date": pl.Date, "group": pl.String}
_FIRST_REAL_DAY = datetime.date(1971, 1, 1)  # programs write "no date" as their own day zero
_FEW = 0.05  # of the dates; if more lie in the future, it is the clock that is wrong
_LONGEST_NON_ANSWER = 80


@dataclass(frozen=True)
class Dataset:
    """An input, read whole.

    Attributes:
        rows: One for each data row, blank ones too: `row` (from 0), `text`, `rating`, `stars`,
            `date` and `group`. `set_aside` says why a row is no review, `date_problem` why it
            lacks a date, and `date_cell` what stood in the date's place.
        table: The input's own columns, in the same rows.
        questions: The texts that each row has. Only a survey has more than one.
        answers: The `row`, `question`, `slant` and `text` of each answer that says something, and
            its `start` in the row's text.
        scale: That of the ratings. It is five stars if the files differ.
        columns: The column used for the rating, the date and the group, where there is one.
    """

    rows: pl.DataFrame
    table: pa.Table
    questions: list[Question]
    answers: pl.DataFrame
    scale: Scale | None
    columns: dict[str, str]
    ledger: Ledger
    files: list[Path]


def read_dataset(reviews: object, *, keep_repeats: bool = False, **options: object) -> Dataset:
    """Read a file, a table or a column of texts, with the options of `read_reviews`."""
    if isinstance(reviews, Dataset):
        return reviews
    source = ReviewSource(reviews, want=("rating", "date", "group"), whole=True, **options)  # type: ignore[arg-type]
    batches, pieces = source.first_batches, source.first_pieces
    rows = to_frame(batches).with_row_index("row")
    filler = [pa.nulls(len(b), pa.string()) if b.filler is None else b.filler for b in batches]
    rows = rows.select(
        pl.col("row").cast(pl.Int64),
        "text",
        *(pl.col(n) if n in rows else pl.lit(None, kind).alias(n) for n, kind in _TYPES.items()),
        set_aside=pl.Series(pa.chunked_array(filler)),
    )
    if not keep_repeats:
        repeated = pl.Series(find_repeats(rows["text"], source)) & rows["set_aside"].is_null()
        source.ledger.set_aside("repeated", int(repeated.sum()))
        rows = rows.with_columns(rows["set_aside"].set(repeated, "repeated"))
    return Dataset(
        rows=_with_date_problems(rows, pieces, source.columns.get("date")),
        table=_own_columns(pieces),
        questions=source.questions,
        answers=pl.concat(_answers(rows, pieces, source.questions)).sort("row", "start"),
        scale=source.scale,
        columns=source.columns,
        ledger=source.ledger,
        files=source.files,
    )


def _with_date_problems(rows: pl.DataFrame, pieces: Pieces, name: str | None) -> pl.DataFrame:
    if name is None:
        return rows.with_columns(
            date_problem=pl.lit(None, pl.String), date_cell=pl.lit(None, pl.String)
        )
    date, cells = pl.col("date"), pl.Series(pieces.strings(name)).fill_null("")
    empty = [cell for cell in cells.filter(rows["date"].is_null()).unique() if is_missing(cell)]
    ahead = date > datetime.date.today() + datetime.timedelta(days=1)
    problem = (
        pl.when(pl.col("set_aside").is_not_null())
        .then(None)
        .when(cells.is_in(empty))
        .then(pl.lit("missing"))
        .when(date.is_null())
        .then(pl.lit("unreadable"))
        .when(date < _FIRST_REAL_DAY)
        .then(pl.lit("placeholder"))
        .when(ahead & (ahead.mean() < _FEW))
        .then(pl.lit("in the future"))
    )
    return rows.with_columns(
        date=pl.when(problem.is_null()).then(date),
        date_problem=problem,
        date_cell=pl.when(problem.is_not_null()).then(cells),
    )


def _own_columns(pieces: Pieces) -> pa.Table:
    if all(piece.table.schema == pieces.parts[0].table.schema for piece in pieces.parts):
        return pa.Table.from_batches([piece.table for piece in pieces.parts])
    return pa.Table.from_arrays(list(map(pieces.strings, pieces.names)), pieces.names)


def _answers(rows: pl.DataFrame, pieces: Pieces, questions: list[Question]) -> list[pl.DataFrame]:
    answers, start = [], pl.zeros(len(rows), pl.Int64, eager=True)
    for question in questions:
        text, says_something = rows["text"], pl.col("text").str.contains(r"\S")
        if len(questions) > 1:
            parts = [
                pl.Series(name, pieces.strings(name)).fill_null("") for name in question.columns
            ]
            text = pl.select(pl.concat_str(parts, separator="\n")).to_series()
        if len(questions) > 1 or question.slant:
            says_something &= ~_says_nothing(question.slant)
        frame = rows.select(
            "row",
            question=pl.lit(question.name),
            slant=pl.lit(question.slant, pl.String),
            text=text,
            start=start,
        )
        answers.append(frame.filter(says_something & rows["set_aside"].is_null()))
        if question is not questions[-1]:
            start = start + text.str.len_chars() + 1
    return answers


def _says_nothing(slant: str | None) -> pl.Expr:
    """ "N/A" or "Nothing at all" and, where a complaint was asked for, "Everything was fine"."""
    nothing = any_of("answers", "nothing")
    if slant in ("complaint", "request"):
        nothing += f"|{any_of('answers', 'everything')} {any_of('grades', '4 5')}"
    padding = any_of("answers", "padding")
    short = pl.when(pl.col("text").str.len_bytes() < _LONGEST_NON_ANSWER).then("text")
    wording = folded(short).str.replace_all(r"[\W_]+", " ").str.strip_chars()
    pattern = rf"^(?:(?:{padding} )*(?:{nothing})(?: (?:{nothing}|{padding}))*)?$"
    return wording.str.contains(pattern).fill_null(False)

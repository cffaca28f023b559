"""Which rows are an earlier record again, rather than another person saying the same."""

import numpy as np
import polars as pl

from sentirule.io.pieces import Pieces
from sentirule.reviews.headers import id_column, mentions
from sentirule.reviews.source import ReviewSource

_DISTINCTIVE_BYTES = 40  # many people may write "Great product" on one day
_ENOUGH_RECORDS, _NEARLY_ALL = 20, 0.9
_SMALLEST_PAGE = 10  # so many rows do not come again in the same order by chance
_ROWS_BACK = pl.col("row").diff().over("record").fill_null(0).cast(pl.Int64)  # to the last copy


def find_repeats(texts: pl.Series, source: ReviewSource) -> np.ndarray:
    """Mark all but the first copy of each record.

    Two rows are one record if they agree in their id and in all that is read from them or, without
    ids, in every column that would not change between two downloads.
    """
    pieces, text = source.first_pieces, texts.hash()
    unnamed = [f"column_{at}" for at, name in enumerate(source.column_names, 1) if not name.strip()]
    others = [
        name
        for name in pieces.names
        if name not in (*source.text_columns, *unnamed) and not _may_change(pieces, name, text)
    ]
    sure = texts.str.len_bytes() >= _DISTINCTIVE_BYTES
    if numbering := id_column(pieces.names):
        ids = pl.Series("id", pieces.strings(numbering)).fill_null("")
        pairs = pl.DataFrame([ids, text]).filter(ids != "").unique()
        if pairs["id"].n_unique() > _NEARLY_ALL * len(pairs):  # or else it numbers something else
            sure |= ids != ""
            others = [numbering] if (ids != "").all() else others
    names = dict.fromkeys([*others, *source.columns.values()])
    cells = [
        pl.Series(str(at), pieces.strings(name)).fill_null("") for at, name in enumerate(names)
    ]
    context = pl.DataFrame(cells).hash_rows() if cells else text * 0
    record = pl.DataFrame({"context": context, "text": text}).hash_rows()
    back = record.to_frame("record").with_row_index("row").select(_ROWS_BACK).to_series()
    # If the other columns alone tell nearly all records apart, equal rows are no coincidence.
    enough = 1 if any(mentions(name, "person") for name in others) else _ENOUGH_RECORDS
    is_telling = context.n_unique() >= max(_NEARLY_ALL * record.n_unique(), enough)
    if not is_telling or _are_coarse(others, source):
        found = (back > 0).to_numpy() & _sure_or_echoed(record.to_numpy(), back, sure)
        return found | _beyond_their_number(record, sure, found)
    return (back > 0).to_numpy()


def _are_coarse(others: list[str], source: ReviewSource) -> bool:
    """Two people may well give one product five stars on one day, though not in one second."""
    if not set(others) <= set(source.columns.values()):
        return False
    dates = source.first_pieces.strings(source.columns["date"]) if "date" in source.columns else []
    return not pl.Series(dates, dtype=pl.String).str.contains(r"\d:\d|^\d{10,}$").any()


def _sure_or_echoed(record: np.ndarray, back: pl.Series, sure: pl.Series) -> np.ndarray:
    """A short text is a copy if its neighbour is one, from as far back: a page was read twice."""
    run = back.to_frame("back").select(pl.len().over(pl.col("back").rle_id())).to_series()
    sure |= (back >= _SMALLEST_PAGE) & (run >= _SMALLEST_PAGE)
    steps = pl.select(pl.when(sure).then(back)).to_series()
    found = sure.to_numpy()
    for nearest in (steps.forward_fill(), steps.backward_fill()):
        distance = nearest.fill_null(0).to_numpy()
        earlier = np.arange(len(record)) - distance
        found = found | ((distance > 0) & (earlier >= 0) & (record[earlier] == record))
    return found


def _beyond_their_number(record: pl.Series, sure: pl.Series, found: np.ndarray) -> np.ndarray:
    """If nearly all long texts come four times, in any order, eight short ones are two records."""
    copies = record.filter(sure).unique_counts()
    times = int(copies.sort()[int((1 - _NEARLY_ALL) * len(copies))]) if len(copies) else 1
    if times == 1 or len(copies) < _SMALLEST_PAGE:
        return np.zeros(len(record), bool)
    rows = pl.DataFrame({"record": record, "kept": ~found})
    is_spare = pl.col("kept").cum_sum() > (pl.len() + times - 1) // times
    return rows.select(is_spare.over("record")).to_series().to_numpy()


def _may_change(pieces: Pieces, name: str, text: pl.Series) -> bool:
    """Whether a column is the scraper's own, a reply, or a count of votes."""
    if mentions(name, "link"):  # that of a page, if reviews share it
        links = pl.DataFrame([pl.Series("link", pieces.strings(name)), text]).unique()["link"]
        return links.drop_nulls().n_unique() < links.count() / 2
    if mentions(name, "id"):
        return False
    if mentions(name, "scraping count"):
        return True
    # A reply may come between two downloads. A `seller` or `company` that every row has is none.
    return mentions(name, "reply") and (pl.Series(pieces.strings(name)).fill_null("") == "").any()

"""Which rows are an earlier record again, rather than another person saying the same."""

import numpy as np
import polars as pl

from sentirule.io.pieces import Pieces
from sentirule.reviews.headers import Fit, mentions, name_fit, says_only

_DISTINCTIVE_BYTES = 40  # many people may write "Great product" on one day
_ENOUGH_RECORDS, _NEARLY_ALL = 20, 0.9


def id_column(names: list[str]) -> str | None:
    """The column that numbers the records, such as `ticket_id` but not `product_id`."""
    own = [name for name in names if says_only(name, "id", "text comment answer record")]
    return own[0] if own else None


def find_repeats(rows: pl.DataFrame, source: Pieces, used: list[str]) -> np.ndarray:
    """Mark all but the first copy of each record.

    `rows` has what was read from the columns `used`. Two rows are one record if they agree in that
    and in their id or, without an id, in every column that would not change between two downloads.
    """
    unnamed = {
        name
        for name, own in zip(source.names, source.parts[0].table.column_names, strict=False)
        if not own.strip()
    }
    numbering = id_column(source.names)
    others = [
        name
        for name in ([numbering] if numbering else source.names)
        if name not in {*used, *unnamed} and (numbering or not _may_change(name))
    ]
    cells = [
        pl.Series(f"_{at}", source.strings(name)).fill_null("") for at, name in enumerate(others)
    ]
    moments = [
        pl.Series("_date", source.strings(n)) for n in used if name_fit(n, "date") > Fit.UNRELATED
    ][:1]
    keys = pl.DataFrame(
        {
            "context": rows.select("rating", "date", "group", *cells, *moments).hash_rows(),
            "text": rows["text"].hash(),
            "distinctive": rows["text"].str.len_bytes() >= _DISTINCTIVE_BYTES,
        }
    ).with_row_index()
    keys = keys.with_columns(record=pl.struct("context", "text").hash())
    keys = keys.with_columns(back=pl.col("index").diff().over("record").fill_null(0))
    copies = (keys["back"] > 0).to_numpy()
    # If the other columns alone tell nearly all records apart, equal rows are no coincidence.
    records = keys["record"].n_unique()
    if not numbering and keys["context"].n_unique() >= max(_NEARLY_ALL * records, _ENOUGH_RECORDS):
        return copies
    sure = keys["distinctive"] | (cells[0] != "" if numbering and cells else False)
    # A short text is a copy if its neighbour is one, from just as far back: a page was read twice.
    steps = keys.select(pl.when(sure).then("back")).to_series()
    record, position, echoed = keys["record"].to_numpy(), np.arange(len(keys)), sure.to_numpy()
    for nearest in (steps.forward_fill(), steps.backward_fill()):
        back = nearest.fill_null(0).to_numpy().astype(np.int64)
        echoed = echoed | (back > 0) & (back <= position) & (record[position - back] == record)
    return copies & echoed


def _may_change(name: str) -> bool:
    return mentions(name, "scraping reply") or (
        mentions(name, "count") and not mentions(name, "id")
    )

"""Dates in the forms that exports use, as the calendar day that was written."""

import datetime
import logging

import numpy as np
import polars as pl
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io.cells import is_missing
from sentirule.io.pieces import Pieces
from sentirule.reviews.vocabulary import any_of, numbered
from sentirule.terminal import excerpt

_ORDERS = {"dmy": "day", "mdy": "month", "ymd": "year"}  # and what comes first in each
_CELL = pl.col("cell")
_LEAD = r"^(?:\D*[\s:(])?"  # as in "Reviewed on"
_SHEET_DAY_OF_1970, _SHEET_DAY_OF_2100 = 25_569, 73_050
_EPOCH_SECONDS = (1e8, 5e9)  # from 1973 to 2128
_SECONDS_A_DAY = 86_400
_CLEARLY_LONGER, _SLACK_DAYS = 3, 500  # one reading's span of days, against another's


def folded(texts: pl.Expr) -> pl.Expr:
    """Texts without case or accents, as the lists of words are."""
    return texts.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    written = pl.concat_str(year, month, day, separator="-")
    return (
        pl.when(year.str.len_bytes() == 2)
        .then(written.str.to_date("%y-%m-%d", strict=False))
        .when(year != "0000")  # which Python's dates cannot hold
        .then(written.str.to_date("%Y-%m-%d", strict=False))
    )


def _parts(frame: pl.DataFrame, pattern: str) -> pl.DataFrame:
    return frame.select(_CELL.str.extract_groups(pattern)).unnest("cell")


def _iso(frame: pl.DataFrame) -> pl.Series:
    """The usual form, which is read without the cost of trying the others."""
    day = _CELL.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    return frame.select(pl.when(_CELL.str.contains(r"^[1-9]\d{3}-\d\d-")).then(day)).to_series()


def _years(column: pl.Series) -> pl.Series:
    """In a column of years, each is its 1 January. Among whole dates, a year is a slip."""
    years = column.str.extract(r"^\s*((?:19|20)\d\d)(?:\.0)?\s*$")
    if 2 * years.count() <= (column != "").sum():
        years = years.clear(len(years))
    return years.str.to_date("%Y")


def _year_first(frame: pl.DataFrame) -> pl.Series:
    day = r"(?:(?:[-/.月] ?)(?<d>\d\d?)(?:\D|$)|$)"
    parts = _parts(frame, rf"{_LEAD}(?<y>\d{{4}})[-/.年] ?(?<m>\d\d?){day}")
    return parts.select(_date(pl.col("y"), pl.col("m"), pl.col("d").fill_null("1"))).to_series()


def _without_day(frame: pl.DataFrame) -> pl.Series:
    parts = _parts(frame, r"^(?<m>\d\d?)[-/.](?<y>(?:19|20)\d\d)$")
    return parts.select(_date(pl.col("y"), pl.col("m"), pl.lit("1"))).to_series()


def _number(frame: pl.DataFrame) -> pl.Series:
    """20240131, a spreadsheet's day number, or time since 1970 in any usual unit."""
    number = _CELL.str.replace(",", ".").cast(pl.Float64, strict=False)
    in_sheet = number.is_between(_SHEET_DAY_OF_1970, _SHEET_DAY_OF_2100)
    seconds = (number / unit for unit in (1, 1e3, 1e6, 1e9))
    days = pl.coalesce(
        pl.when(in_sheet).then(number - _SHEET_DAY_OF_1970),
        *(pl.when(s.is_between(*_EPOCH_SECONDS)).then(s / _SECONDS_A_DAY) for s in seconds),
    )
    digits = _CELL.str.extract(r"^((?:19|20)\d{6})(?:t?\d{6}z?|\.0)?$")
    compact = digits.str.to_date("%Y%m%d", strict=False)
    return frame.select(pl.coalesce(compact, days.floor().cast(pl.Int32).cast(pl.Date))).to_series()


def _month_named(frame: pl.DataFrame) -> pl.Series:
    zone = r" ?(?:utc|gmt)?[-+]\d\d:?\d\d| (?:utc|gmt|[a-z]{1,2}[sde]t)\b"
    clock = rf"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.? ?m\.?)?(?:{zone})?"
    padding = any_of("cells", "date_padding")
    bare = frame.select(_CELL.str.replace_all(rf"{clock}|\b{padding}\b", " "))
    months = numbered("months", 12)
    day, gap = rf"(?<d>\d\d?){any_of('cells', 'ordinal')}?", r"[-/.,\s]"
    month = f"(?<m>{'|'.join(sorted(months, key=len, reverse=True))})"
    number = pl.col("m").replace_strict(months, default=None, return_dtype=pl.String)
    dates = pl.Series([None] * len(frame), dtype=pl.Date)
    for pattern in (
        rf"\b{day}{gap}*{month}{gap}*(?<y>\d{{4}}|\d\d)\b",
        rf"\b{month}{gap}*{day}{gap}+(?<y>\d{{4}}|\d\d)\b",
        rf"\b(?<y>\d{{4}}){gap}+{month}{gap}+{day}\b",
        rf"^\D*\b{month}{gap}+(?<y>\d{{4}})(?<d>)\s*$",
    ):
        if dates.has_nulls():
            date = _date(pl.col("y"), number, pl.col("d").replace("", "1"))
            dates = dates.fill_null(_parts(bare, pattern).select(date).to_series())
    return dates


def parse_dates(cells: pa.Array | pa.ChunkedArray) -> pl.DataFrame:
    """Each cell's date in each order: `dmy`, `mdy` and `ymd`. Most forms read alike in all."""
    column = pl.Series("cell", cells, dtype=pl.String)
    plain = _iso(column.to_frame())
    if plain.null_count() == len(plain):
        plain = _years(column)
    rest = column.filter(plain.is_null() & (column != "")).unique()
    if rest.is_empty():
        return pl.DataFrame({"cell": column, **dict.fromkeys(_ORDERS, plain)})
    frame = rest.to_frame().select(folded(_CELL).str.strip_chars().str.strip_chars_start("'"))
    parts = _parts(
        frame, rf"{_LEAD}(?<a>\d\d?)[-/. ]+(?<b>\d\d?)(?:[-/.] ?|,? )(?<c>\d{{4}}|\d\d)(?:\D|$)"
    )
    sure = _number(frame)
    for read in (_year_first, _without_day, _month_named):
        if (sure.is_null() & parts["a"].is_null()).any():
            sure = sure.fill_null(read(frame))
    first, second, last = pl.col("a"), pl.col("b"), pl.col("c")
    readings = parts.select(
        cell=rest,
        dmy=_date(last, second, first).fill_null(sure),
        mdy=_date(last, first, second).fill_null(sure),
        ymd=pl.when(first.str.len_bytes() == 2).then(_date(first, second, last)).fill_null(sure),
    )
    joined = column.to_frame().join(readings, on="cell", how="left", maintain_order="left")
    return joined.with_columns(pl.col(*_ORDERS).fill_null(plain))


def share_of_dates(cells: pa.Array) -> float:
    dates = parse_dates(cells).select(pl.coalesce(*_ORDERS)).to_series()
    return dates.count() / max(len(cells), 1)


def _likely_orders(readings: pl.DataFrame) -> list[str]:
    """The orders that read the most dates. 24-03-15 can be read from either end."""
    counts = {order: readings[order].count() for order in _ORDERS}
    orders = [order for order in _ORDERS if counts[order] == max(counts.values())]
    if "ymd" not in orders or len(orders) == 1 or readings["ymd"].equals(readings[orders[0]]):
        return orders
    # Days taken for years scatter the dates over decades, or into the future.
    ahead, back = (
        readings[order].drop_nulls().to_physical().to_numpy() for order in ("ymd", orders[0])
    )
    # Dates that are all the first of a month are close together too, but in 2001.
    if np.ptp(back) > _CLEARLY_LONGER * np.ptp(ahead) + _SLACK_DAYS and ahead.min() > back.min():
        return ["ymd"]
    scattered = np.ptp(ahead) > _CLEARLY_LONGER * np.ptp(back) + _SLACK_DAYS
    future = (readings["ymd"] > datetime.date.today()).any()
    dotted = readings["cell"].str.contains(r"\d\.\d+\.\d").any()  # Europe's way, with the day first
    return orders[:-1] if future or scattered or dotted else orders


class DateReader:
    """Reads one column of dates. Their order is given, or proved by the dates themselves."""

    def __init__(self, name: str, order: str | None) -> None:
        self.name, self.order = name, order

    def read(self, rows: Pieces) -> dict[str, pa.Array]:
        readings = parse_dates(rows.strings(self.name)).with_row_index("row")
        alike = all(readings["dmy"].equals(readings[order]) for order in _ORDERS)
        if readings["dmy"].has_nulls() or not alike:
            self._check(readings, rows)
        return {"date": readings[self.order or "dmy"].rechunk().to_arrow()}

    def _check(self, readings: pl.DataFrame, rows: Pieces) -> None:
        """Settle the order if the dates prove it, and refuse or report those that do not fit."""

        def first(condition: pl.Expr) -> str | None:
            found = readings.filter(condition).select("row", "cell").head(1).rows()
            return f"{rows.place(found[0][0])}: the date {excerpt(found[0][1])}" if found else None

        log, order = logging.getLogger("sentirule"), self.order
        if order is None:
            order, *rivals = _likely_orders(readings)
            if rivals and (doubtful := first(pl.any_horizontal(pl.col(rivals) != pl.col(order)))):
                leads = " or the ".join(_ORDERS[name] for name in (order, *rivals))
                raise InputError(
                    f"{doubtful} could have the {leads} first. "
                    f"Say which with --date-order {' or '.join([order, *rivals])}."
                )
            if not rivals:
                self.order = order
                log.info("Dates: %s first.", _ORDERS[order])
        # An impossible date such as 31/02/24 is a slip, and no sign that the year comes first.
        if contrary := first(pl.col(order).is_null() & pl.coalesce("dmy", "mdy").is_not_null()):
            raise InputError(
                f"{contrary} is not in the order {order}, as the column was taken to be. "
                "Write all dates one way, and name it with --date-order dmy, mdy or ymd."
            )
        unread = readings.filter(pl.col(order).is_null())["cell"].drop_nulls()
        if odd := [cell for cell in unread.unique() if not is_missing(cell)]:
            example = first(_CELL.is_in(odd))
            if readings[order].null_count() == len(readings):
                raise InputError(f"{example} cannot be read. Give another --date, or --date none.")
            log.warning(
                "%s cannot be read. Rows left undated: %d.", example, unread.is_in(odd).sum()
            )

"""Dates in the forms that exports use, as the calendar day that was written."""

import logging

import polars as pl
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io.cells import is_missing
from sentirule.io.pieces import Rows
from sentirule.terminal import excerpt

_MONTH_NAMES = (
    *("jan(?:uary)?|ene(?:ro)?", "feb(?:ruary|rero)?", "mar(?:ch|zo)?", "apr(?:il)?|abr(?:il)?"),
    *("mayo?", "jun(?:e|io)?", "jul(?:y|io)?", "aug(?:ust)?|ago(?:sto)?"),
    *("sep(?:t|tember|tiembre)?|set(?:iembre)?", "oct(?:ober|ubre)?", "nov(?:ember|iembre)?"),
    "dec(?:ember)?|dic(?:iembre)?",
)
_MONTH = "|".join(_MONTH_NAMES)
_CELL = pl.col("cell")


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    written = pl.concat_str(year, month, day, separator="-")
    return (
        pl.when(year.str.len_bytes() == 2)
        .then(written.str.to_date("%y-%m-%d", strict=False))
        .otherwise(written.str.to_date("%Y-%m-%d", strict=False))
    )


def _parts(frame: pl.DataFrame, pattern: str) -> pl.DataFrame:
    return frame.select(_CELL.str.extract_groups(pattern)).unnest("cell")


def _iso(frame: pl.DataFrame) -> pl.Series:
    """The usual form, which is read without the cost of trying the others."""
    day = _CELL.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    return frame.select(pl.when(_CELL.str.contains(r"^\d{4}-\d\d-")).then(day)).to_series()


def _year_first(frame: pl.DataFrame) -> pl.Series:
    parts = _parts(frame, r"^(?<y>\d{4})[-/.](?<m>\d\d?)(?:[-/.](?<d>\d\d?)(?:\D|$)|$)")
    return parts.select(_date(pl.col("y"), pl.col("m"), pl.col("d").fill_null("1"))).to_series()


def _number(frame: pl.DataFrame) -> pl.Series:
    """20240131, a spreadsheet's day number, or time since 1970 in any usual unit."""
    number = _CELL.str.replace(",", ".").cast(pl.Float64, strict=False)
    days = pl.coalesce(
        pl.when(number.is_between(25_569, 73_050)).then(number - 25_569),
        *(
            pl.when(number.is_between(1e8 * unit, 5e9 * unit)).then(number / unit / 86_400)
            for unit in (1, 1e3, 1e6, 1e9)
        ),
    )
    compact = _CELL.str.extract(r"^((?:19|20)\d{6})(?:t?\d{6}z?)?$").str.to_date(
        "%Y%m%d", strict=False
    )
    return frame.select(pl.coalesce(compact, days.floor().cast(pl.Int32).cast(pl.Date))).to_series()


def _month_named(frame: pl.DataFrame) -> pl.Series:
    zone = r" ?(?:utc|gmt)?[-+]\d\d:?\d\d| (?:utc|gmt|[a-z]{1,2}[sde]t)\b"
    clock = rf"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.? ?m\.?)?(?:{zone})?"
    bare = frame.select(_CELL.str.replace_all(rf"{clock}|\b(?:del?|of)\b", " "))
    day, month, gap = r"(?<d>\d\d?)(?:st|nd|rd|th|º)?", rf"(?<m>{_MONTH})", r"[-/.,\s]"
    number = pl.coalesce(
        pl.when(pl.col("m").str.contains(f"^(?:{name})$")).then(pl.lit(str(at)))
        for at, name in enumerate(_MONTH_NAMES, 1)
    )
    dates = pl.Series([None] * len(frame), dtype=pl.Date)
    for pattern in (
        rf"\b{day}{gap}*{month}{gap}*(?<y>\d{{4}}|\d\d)\b",
        rf"\b{month}{gap}*{day}{gap}+(?<y>\d{{4}}|\d\d)\b",
        rf"\b(?<y>\d{{4}}){gap}+{month}{gap}+{day}\b",
        rf"^\D*\b{month}{gap}+(?<y>\d{{4}})(?<d>)\s*$",
    ):
        date = _date(pl.col("y"), number, pl.col("d").replace("", "1"))
        dates = dates.fill_null(_parts(bare, pattern).select(date).to_series())
    return dates


def parse_dates(cells: pa.Array) -> pl.DataFrame:
    """Each cell's date if the day comes first (`dmy`) and if the month does (`mdy`)."""
    column = pl.Series("cell", cells, dtype=pl.String)
    plain = _iso(column.to_frame())
    if plain.null_count() == column.null_count():
        return pl.DataFrame({"cell": column, "dmy": plain, "mdy": plain})
    rest = column.filter(plain.is_null()).unique().drop_nulls()
    frame = rest.str.strip_chars().str.strip_chars_start("'").str.to_lowercase().to_frame()
    sure = _year_first(frame).fill_null(_number(frame))
    if sure.has_nulls():
        sure = sure.fill_null(_month_named(frame))
    parts = _parts(
        frame, r"^(?:[a-zé]+,? )?(?<a>\d\d?)[-/. ](?<b>\d\d?)(?:[-/.]|,? )(?<y>\d{4}|\d\d)(?:\D|$)"
    )
    year, first, second = pl.col("y"), pl.col("a"), pl.col("b")
    readings = parts.select(
        cell=rest,
        dmy=_date(year, second, first).fill_null(sure),
        mdy=_date(year, first, second).fill_null(sure),
    )
    joined = column.to_frame().join(readings, on="cell", how="left", maintain_order="left")
    return joined.with_columns(pl.col("dmy", "mdy").fill_null(plain))


def share_of_dates(cells: pa.Array) -> float:
    readings = parse_dates(cells)
    unread = readings["dmy"].fill_null(readings["mdy"]).null_count()
    return 1 - unread / max(len(cells), 1)


class DateReader:
    """Reads one column of dates. The order of day and month is given, or proved by a date."""

    def __init__(self, name: str, order: str | None) -> None:
        self.name, self.order = name, order

    def read(self, rows: Rows) -> pa.Array:
        readings = parse_dates(rows.strings(self.name)).with_row_index("row")
        if readings["dmy"].has_nulls() or not readings["dmy"].equals(readings["mdy"]):
            self._check(readings, rows)
        return readings[self.order or "dmy"].rechunk().to_arrow()

    def _check(self, readings: pl.DataFrame, rows: Rows) -> None:
        """Settle the order if a date proves it, and refuse or report those that do not fit."""

        def first(condition: pl.Expr) -> str | None:
            found = readings.filter(condition).select("row", "cell").head(1).rows()
            return f"{rows.place(found[0][0])}: the date {excerpt(found[0][1])}" if found else None

        log = logging.getLogger("sentirule")
        dmy, mdy = pl.col("dmy"), pl.col("mdy")
        proofs = {
            "dmy": dmy.is_not_null() & mdy.is_null(),
            "mdy": mdy.is_not_null() & dmy.is_null(),
        }
        if self.order is None:
            counts = readings.select(**{order: proof.sum() for order, proof in proofs.items()})
            if max(counts.row(0)):
                self.order = max(proofs, key=lambda order: counts[order].item())
                log.info("Dates: %s first.", "day" if self.order == "dmy" else "month")
            elif doubtful := first(dmy != mdy):
                raise InputError(
                    f"{doubtful} could have the day or the month first. "
                    "Say which with --date-order dmy or --date-order mdy."
                )
        order = self.order or "dmy"
        if contrary := first(proofs["mdy" if order == "dmy" else "dmy"]):
            raise InputError(
                f"{contrary} is not in the order {order}, as the column was taken to be. "
                "Write all dates one way, and name it with --date-order dmy or mdy."
            )
        unread = readings.filter(pl.col(order).is_null())["cell"].drop_nulls()
        odd = [cell for cell in unread.unique() if not is_missing(cell)]
        if odd:
            example = first(_CELL.is_in(odd))
            if readings[order].null_count() == len(readings):
                raise InputError(f"{example} cannot be read. Name another column with --date.")
            log.warning(
                "%s cannot be read. Rows left undated: %d.", example, unread.is_in(odd).sum()
            )

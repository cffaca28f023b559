"""Finding the header among the first rows of a sheet or a delimited file."""

import logging
import re
from collections.abc import Sequence
from statistics import median_high

from sentirule.io.names import is_known_name

SAMPLE_ROWS = 200
Rows = Sequence[Sequence[str]]


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def has_known_name(row: Sequence[str]) -> bool:
    return any(map(is_known_name, row))


def find_header(rows: Rows) -> int:
    """The position of the table's first row, below any titles, notes and empty rows."""
    widths = {position: width for position, row in enumerate(rows) if (width := filled(row))}
    if not widths:
        return 0
    usual = median_high(list(widths.values())[len(widths) // 2 :])
    wide = next(position for position, width in widths.items() if width > usual * 2 / 3)
    # A header can be narrower than its rows: it may leave columns unnamed, or they may be damaged.
    lone_header = not _is_rectangular(rows[wide:]) or _is_data(rows[wide:])
    above = [at for at in widths if at <= wide and (widths[at] > 1 or lone_header)]
    # Notes such as "Exported:, 1 May" can be as wide as a narrow table below them.
    below = [
        at
        for at in widths
        if wide < at < wide + 20
        and _known_names(rows[at]) > (at - 1 in widths)
        and not _is_data(rows[at:])
    ]
    likeliest = max([*above[::-1], *below], key=lambda at: _known_names(rows[at]), default=wide)
    if _known_names(rows[likeliest]):
        return likeliest
    first = next(iter(widths))
    if not _is_rectangular(rows[wide:]):
        return first
    if has_known_name(rows[wide]):
        return wide
    return max((at for at in widths if at < wide and _is_data(rows[wide:])), default=wide)


def read_header(rows: Rows, position: int) -> tuple[list[str], int]:
    """The column names, and the position of the first data row."""
    log = logging.getLogger("sentirule")
    if titles := sum(filled(row) > 0 for row in rows[:position]):
        log.info("The table starts in row %d, below %d of titles.", position + 1, titles)
    if not has_known_name(rows[position]) and _is_data(rows[position:]):
        log.info("There is no header row, so the columns are column_1 and so on.")
        return [f"column_{number + 1}" for number in range(len(rows[position]))], position
    return list(rows[position]), position + 1


def _has_number(row: Sequence[str]) -> bool:
    return any(re.fullmatch(r"[-+]?\d[\d.,/: -]*", cell.strip()) for cell in row)


def _known_names(row: Sequence[str]) -> int:
    """How many cells name a text, label or rating. A note such as "Reviews:, 9" names none."""
    return 0 if _has_number(row) else sum(map(is_known_name, row))


def _is_rectangular(rows: Rows) -> bool:
    lengths = [len(row) for row in rows if filled(row)]
    return lengths.count(lengths[0]) >= 0.9 * len(lengths)


def _is_data(rows: Rows) -> bool:
    """Whether the first row holds values rather than names: numbers, or cells that recur below."""
    first = [cell.strip() for cell in rows[0]]
    numbered = [cell for cell in first if cell]
    if numbered == [str(number) for number in range(len(numbered))]:  # pandas' default names
        return False
    return _has_number(first) or any(
        cell and cell == below.strip()
        for row in rows[1:]
        if row != rows[0]
        for cell, below in zip(first, row, strict=False)
    )

"""Finding the header among the first rows of a sheet or a delimited file."""

import logging
import re
from collections.abc import Collection, Sequence
from statistics import median_high

from sentirule.io.cells import is_missing, is_polarity
from sentirule.io.names import could_be_name, find_column, is_known_name

SAMPLE_ROWS = 200
Rows = Sequence[Sequence[str]]
_SURVEY_HEADER = re.compile(r"""\{["']ImportId|Open-Ended Response$""")  # Qualtrics, SurveyMonkey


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
    first, *others = widths
    # In a lone column, an empty row parts a title from the question below it.
    if usual == 1 and others and others[0] > first + 1 and "".join(rows[others[0]]).endswith("?"):
        return others[0]
    if not _is_rectangular(rows[wide:]):
        return first
    if has_known_name(rows[wide]):
        return wide
    return max((at for at in widths if at < wide and _is_data(rows[wide:])), default=wide)


def read_header(rows: Rows, position: int, asked: Collection[str]) -> tuple[list[str], int]:
    """The column names, and the position of the first data row. The user named those `asked`."""
    log = logging.getLogger("sentirule")
    if any(map(filled, rows[:position])):
        log.info("The table starts in row %d, below a title.", position + 1)
    names = list(rows[position])
    for at, row in enumerate(rows[position + 1 : position + 3], position + 1):
        if any(map(_SURVEY_HEADER.match, row)):
            log.info("The header takes %d rows; the first names the columns.", at + 1 - position)
            return names, at + 1
    if not (has_known_name(names) or find_column(names, *asked)) and _is_data(rows[position:]):
        log.info("There is no header row, so the columns are column_1 and so on.")
        return [f"column_{number + 1}" for number in range(len(names))], position
    return names, position + 1


def _has_number(row: Sequence[str]) -> bool:
    return any(re.fullmatch(r"[-+]?\d[\d.,/: -]*", cell.strip()) for cell in row)


def _known_names(row: Sequence[str]) -> int:
    """How many cells name a text, label or rating. A note such as "Reviews:, 9" names none."""
    return 0 if _has_number(row) else sum(map(is_known_name, row))


def _is_rectangular(rows: Rows) -> bool:
    lengths = [len(row) for row in rows if filled(row)]
    return lengths.count(lengths[0]) >= 0.9 * len(lengths)


def _stands_apart(column: Sequence[str]) -> bool:
    """Whether the first cell is unlike the numbers, or the few repeated values, below it."""
    below = [cell for cell in column[1:] if not is_missing(cell)]
    if not below or is_missing(column[0]):
        return False
    return all(_has_number([cell]) for cell in below) or len(set(below)) <= len(below) / 5


def _starts_with_review(rows: Rows) -> bool:
    """Whether the first row has a sentence, a piece of one or a label, and nothing like a name."""
    first = rows[0]
    rows = [row for row in rows if len(row) == len(first)]
    if any(map(could_be_name, first)):
        return False
    if len(first) > 1 and any(map(_stands_apart, zip(*rows, strict=True))):
        return False
    fewest_words = 2 if len(first) == 1 else 4
    return (
        any(len(cell.split()) + cell.endswith((".", "!")) >= fewest_words for cell in first)
        or any(re.match(r" \S+ \S", cell) for cell in first[1:])
        or any(all(map(is_polarity, column)) for column in zip(*rows, strict=True))
    )


def _is_data(rows: Rows) -> bool:
    """Whether the first row holds values rather than names: numbers, a review, or repeats."""
    first = [cell.strip() for cell in rows[0]]
    numbered = [cell for cell in first if cell]
    if numbered == [str(number) for number in range(len(numbered))]:  # pandas' default names
        return False
    if sum(map(could_be_name, first)) > max(2, len(first) / 4):  # such as questions and a year
        return False
    if _has_number(first) or _starts_with_review(rows):
        return True
    return any(
        cell and cell == below.strip()
        for row in rows[1:]
        if row != rows[0]
        for cell, below in zip(first, row, strict=False)
    )

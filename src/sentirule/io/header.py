"""Finding the header among the first rows of a sheet or a delimited file."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from sentirule.io.cells import is_missing
from sentirule.io.names import name_key

SAMPLE_ROWS = 200
Grid = Sequence[Sequence[str]]
_MOST_NOTES = 20  # rows above a header that are as wide as its table
_MOST_LONE_NOTES = 3  # the same above a lone column, where they look just like its cells
_NOTE = re.compile(r"#|\w+(?: \w+)?:")
_SURVEY_HEADER = re.compile(r"""\{["']ImportId|Open-Ended Response$""")  # Qualtrics, SurveyMonkey


@dataclass
class Headings:
    """What the caller knows of a table's column names. A subclass can know more than `asked`."""

    asked: Sequence[str] = ()

    def is_asked(self, cell: str) -> bool:
        return any(name_key(cell) == name_key(name) != "" for name in self.asked)

    def is_known(self, cell: str) -> bool:
        """Whether this is plainly a column's name."""
        return self.is_asked(cell)

    def is_main(self, cell: str) -> bool:
        """Whether this names the column that every row should have."""
        return self.is_known(cell)

    def is_plausible(self, cell: str) -> bool:
        return cell.rstrip().endswith(("?", ":"))

    def is_value(self, cell: str) -> bool:
        """Whether this is plainly no name, though it may be one word."""
        return False

    def count_known(self, row: Sequence[str]) -> int:
        """A note such as "Rows:, 9" names no column."""
        return 0 if _has_number(row) else sum(map(self.is_known, row))


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Grid, headings: Headings) -> int:
    """The position of the table's first row, below any titles, notes and empty rows."""
    widths = {position: width for position, row in enumerate(rows) if (width := filled(row))}
    if not widths:
        return 0
    usual = median_high(list(widths.values())[len(widths) // 2 :])
    wide = next(position for position, width in widths.items() if width > usual * 2 / 3)
    # A header can be narrower than its rows: it may leave columns unnamed, or they may be damaged.
    lone_header = not _is_rectangular(rows[wide:]) or _is_data(rows[wide:], headings)
    candidates = [at for at in widths if at <= wide and (widths[at] > 1 or lone_header)][::-1]
    # Notes such as "Exported:, 1 May" can be as wide as a narrow table below them. But below a
    # question or a row of names come values, whatever they say.
    rest = [at for at in widths if at >= wide][: _MOST_NOTES if usual > 1 else _MOST_LONE_NOTES + 1]
    for above, at in pairwise(rest):
        cells = [cell.strip() for cell in rows[above] if cell.strip()]
        all_names = len(cells) > 1 and all(map(headings.is_plausible, cells))
        lone_sentence = usual == 1 and above > wide and cells[0].endswith((".", "!"))
        if all_names or lone_sentence or any(cell.endswith("?") for cell in cells):
            break
        parted = at > above + 1 or bool(_NOTE.match(rows[above][0]))
        if usual == 1 and parted and "".join(rows[at]).endswith("?"):
            return wide if headings.count_known(rows[wide]) else at
        least_known = 1 if parted else 2
        if headings.count_known(rows[at]) >= least_known and not _is_data(rows[at:], headings):
            candidates.append(at)
    likeliest = max(candidates, key=lambda at: headings.count_known(rows[at]), default=wide)
    if headings.count_known(rows[likeliest]):
        return likeliest
    if not _is_rectangular(rows[wide:]):
        return min(widths)
    if any(map(headings.is_known, rows[wide])) or not lone_header:
        return wide
    return max((at for at in widths if at < wide), default=wide)


def read_header(rows: Grid, position: int, headings: Headings) -> tuple[list[str], int]:
    """The column names, and the position of the first data row."""
    log = logging.getLogger("sentirule")
    if any(map(filled, rows[:position])):
        log.info("The table starts in row %d, below a title.", position + 1)
    names = list(rows[position])
    for at, row in enumerate(rows[position + 1 : position + 3], position + 1):
        if any(map(_SURVEY_HEADER.match, row)):
            log.info("The header takes %d rows; the first names the columns.", at + 1 - position)
            return names, at + 1
    named = any(headings.is_known(name) or headings.is_asked(name) for name in names)
    if not named and _is_data(rows[position:], headings):
        log.info("There is no header row, so the columns are column_1 and so on.")
        return [f"column_{number + 1}" for number in range(len(names))], position
    return names, position + 1


def long_names(rows: Grid, position: int, first_row: int) -> dict[str, str]:
    """Qualtrics names a column Q1, and has its question in the next row."""
    pairs = zip(*rows[position : position + 2], strict=False) if first_row > position + 2 else ()
    return {code: f"{code}: {asks}" for code, asks in pairs if re.match(r"Q(ID)?\d", code)}


def is_number(cell: str) -> bool:
    """Whether a cell is a number, or a date or time in digits."""
    return bool(re.fullmatch(r"[-+]?\d[\d.,/: -]*", cell.strip()))


def _has_number(row: Sequence[str]) -> bool:
    return any(map(is_number, row))


def _is_rectangular(rows: Grid) -> bool:
    lengths = [len(row) for row in rows if filled(row)]
    return lengths.count(lengths[0]) >= 0.9 * len(lengths)


def _stands_apart(column: Sequence[str]) -> bool:
    """Whether the first cell is unlike the numbers, or the few repeated values, below it."""
    below = [cell for cell in column[1:] if not is_missing(cell)]
    if not below or is_missing(column[0]):
        return False
    return all(map(is_number, below)) or len(set(below)) <= len(below) / 5


def _starts_with_prose(rows: Grid, headings: Headings) -> bool:
    """Whether the first row has a sentence, a piece of one or a value, and nothing like a name."""
    first = rows[0]
    columns = list(zip(*(row for row in rows if len(row) == len(first)), strict=True))
    if any(map(headings.is_plausible, first)):
        return False
    if len(first) > 1 and any(map(_stands_apart, columns)):
        return False
    fewest_words = 2 if len(first) == 1 else 4
    return (
        any(len(cell.split()) + cell.endswith((".", "!")) >= fewest_words for cell in first)
        or any(re.match(r" \S+ \S", cell) for cell in first[1:])
        or any(map(headings.is_value, first))
    )


def _is_data(rows: Grid, headings: Headings) -> bool:
    """Whether the first row holds values rather than names: numbers, prose, or repeats."""
    first = [cell.strip() for cell in rows[0]]
    numbered = [cell for cell in first if cell]
    if numbered == [str(number) for number in range(len(numbered))]:  # pandas' default names
        return False
    if sum(map(headings.is_plausible, first)) > max(2, len(first) / 4):  # questions and a year
        return False
    if _has_number(first) or _starts_with_prose(rows, headings):
        return True
    return any(
        cell and cell == below.strip()
        for row in rows[1:]
        if row != rows[0]
        for cell, below in zip(first, row, strict=False)
    )

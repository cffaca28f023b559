"""A look at each column's name and values, from which its role is chosen."""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io.arrays import from_numpy, is_blank
from sentirule.io.names import find_column, listing
from sentirule.io.pieces import Pieces
from sentirule.reviews.headers import Fit, name_fit
from sentirule.reviews.rating_cells import is_unrated, parse_rating, rating_parser
from sentirule.terminal import excerpt

_SAMPLE_PIECES, _SAMPLE_CELLS, _CELL_LENGTH = 4, 200, 300
_PHRASES_IN_PROSE = 0.3
_DATE_LENGTH = 80  # with a phrase around it
_DATE = re.compile(
    r"\d[-/]\d+[-/]\d|\d\d\.\d\d\.\d\d|\d{4}\.\d+\.\d|\w\W+(?:19|20)\d\d(?:\W.{0,25}\d:\d\d.*)?$"
)


class Sample:
    """The columns of the first rows. Each is `taken` for one role at most."""

    def __init__(self, rows: Pieces) -> None:
        self.rows, self.origin, self.names = rows, rows.origin, rows.names
        self.taken: set[str] = set()
        self.cells = cache(self._read_cells)

    def free(self, role: str, *fits: Fit) -> list[str]:
        return [n for n in self.names if n not in self.taken and name_fit(n, role) in fits]

    def take_named(self, option: str, name: str) -> str:
        # Q1 stands for "Q1: Why?".
        coded = (full for full in self.names if full.casefold().startswith(f"{name.casefold()}: "))
        if (found := find_column(self.names, name) or next(coded, None)) is None:
            raise InputError(
                f"{self.origin}: there is no column {excerpt(name)}. "
                f"Give --{option} one of {listing(self.names)}."
            )
        self.taken.add(found)
        return found

    def take_best(self, option: str, *ranks: Sequence[str]) -> str | None:
        """The one column in the first rank that has any. Copies of a column count as one."""
        for first, *others in filter(None, ranks):
            if not all(self.rows.strings(n).equals(self.rows.strings(first)) for n in others):
                more = "repeat it to join several" if option == "text" else f"--{option} none"
                raise InputError(
                    f"{self.origin}: the {option} could be in {listing([first, *others])}. "
                    f"Choose with --{option}, or {more}."
                )
            self.taken.add(first)
            return first
        return None

    def missing(self, role: str) -> InputError:
        options = "--label, or one of stars with --rating" if role == "label" else f"--{role}"
        return InputError(
            f"{self.origin}: no {role} column was found among {listing(self.names)}. "
            f"Name one with {options}."
        )

    def share(self, name: str, test: Callable[[str], object]) -> float:
        return sum(bool(test(cell)) for cell in self.cells(name)) / max(len(self.cells(name)), 1)

    def variety(self, name: str) -> float:
        return len(set(self.cells(name))) / max(len(self.cells(name)), 1)

    def count_filled(self, name: str) -> int:
        return pc.sum(pc.binary_length(self.rows.strings(name)).cast(pa.bool_())).as_py() or 0

    def count_values(self, name: str) -> int:
        """How many different values all the rows have, where `variety` looks at a few."""
        return int((~is_blank(self.rows.strings(name).unique())).sum())

    def share_rated(self, name: str) -> float:
        return self.share(name, rating_parser(name, self.cells(name)))

    def is_prose(self, name: str) -> bool:
        return self.share(name, _is_phrase) > _PHRASES_IN_PROSE

    def is_worded(self, name: str) -> bool:
        return self.share(name, _has_words) > 0.5

    def _read_cells(self, name: str) -> list[str]:
        """Filled cells from all over the rows, cut short."""
        pieces, cells = self.rows.parts[:: len(self.rows.parts) // _SAMPLE_PIECES + 1], []
        for column in (piece.strings(name) for piece in pieces):
            rows = np.flatnonzero(~is_blank(column))
            rows = rows[:: len(rows) * len(pieces) // _SAMPLE_CELLS + 1]
            cells += [c.strip()[:_CELL_LENGTH] for c in column.take(from_numpy(rows)).to_pylist()]
        return [cell for cell in cells if not is_unrated(cell)]


def holds_date(cell: str) -> bool:
    """Whether a cell looks like a date under any header. A bare number does not."""
    return len(cell) < _DATE_LENGTH and bool(_DATE.search(cell))


def _has_words(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and cell[0] not in "[{" and not parse_rating(cell)


def _is_phrase(cell: str) -> bool:
    """Three words or more, or as many characters in a script that is written without spaces."""
    found = re.findall(r"(?<!\S)\W?[^\W\d]{2}|[\u0e00-\u0eff\u3040-\u9fff]{2}", cell[:80])
    return len(found) > 2 and _has_words(cell)

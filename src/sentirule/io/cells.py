"""A column's distinct values, so that each is parsed once however many rows hold it."""

import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.io.arrays import string_scalar
from sentirule.io.pieces import Rows

_MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "n/d", "nan", "nat", "null", "\\n"}
_NONE = {"none", "not rated", "unrated", "no rating"}  # but "none" can be a class
_POLARITY = re.compile(r"pos(itiv[eoa])?|neg(ativ[eoa])?|neu(tral|tr[oa])?|mixed|good|bad", re.I)


def is_polarity(cell: str) -> bool:
    return bool(_POLARITY.fullmatch(cell.strip()))


def is_missing(cell: str, *, none: bool = True) -> bool:
    """Whether a cell stands for no value. This is never asked of a review's text."""
    word = cell.strip().casefold()
    spreadsheet_error = word.startswith("#") and word.endswith(("!", "?"))
    return word in _MISSING or spreadsheet_error or (none and word in _NONE)


class Distinct:
    """The values of one column, in order of first appearance."""

    def __init__(self, rows: Rows, name: str) -> None:
        cells = pc.coalesce(rows.strings(name), string_scalar(""))
        encoded = cells.dictionary_encode().combine_chunks()
        self._rows, self._indices = rows, encoded.indices
        self.values: list[str] = encoded.dictionary.to_pylist()
        self.codes: np.ndarray = np.from_dlpack(encoded.indices)

    @cached_property
    def counts(self) -> list[int]:
        return np.bincount(self.codes).tolist()

    def commonest_first(self) -> list[int]:
        return np.argsort(np.negative(self.counts), kind="stable").tolist()

    def place(self, value: int) -> str:
        """Where a value first occurs."""
        return self._rows.place(int(np.argmax(self.codes == value)))

    def spread(self, parsed: pa.Array) -> pa.Array:
        """From one result for each value to one for each row."""
        return parsed.take(self._indices)

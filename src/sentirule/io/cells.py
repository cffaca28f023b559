"""A column's distinct values, so that each is parsed once however many rows hold it."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.io.arrays import string_scalar
from sentirule.io.pieces import Pieces

_MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "n/d", "nan", "nat", "null", "\\n"}


def is_missing(cell: str) -> bool:
    """Whether a cell is a mark that programs write for no value. Never ask it of free text."""
    word = cell.strip().casefold()
    return word in _MISSING or (word.startswith("#") and word.endswith(("!", "?")))  # as in #REF!


class Distinct:
    """The values of one column, in order of first appearance."""

    def __init__(self, rows: Pieces, name: str) -> None:
        cells = pc.coalesce(rows.strings(name), string_scalar(""))
        encoded = cells.dictionary_encode().combine_chunks()
        self._rows, self._indices = rows, encoded.indices
        self.values: list[str] = encoded.dictionary.to_pylist()
        self.codes: np.ndarray = np.from_dlpack(encoded.indices)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.values))

    def commonest_first(self) -> list[int]:
        return np.argsort(-self.counts, kind="stable").tolist()

    def place(self, value: int) -> str:
        """Where a value first occurs."""
        return self._rows.place(int(np.argmax(self.codes == value)))

    def spread(self, parsed: pa.Array) -> pa.Array:
        """From one result for each value to one for each row."""
        return parsed.take(self._indices)

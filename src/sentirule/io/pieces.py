"""Rows as they come from a file, and where in it they lie."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from sentirule.io.arrays import as_strings, string_scalar


@dataclass
class Piece:
    """Consecutive rows of one file."""

    table: pa.RecordBatch  # the columns as written
    flat: pa.RecordBatch  # the same, with full, unique names and nested objects spread out
    origin: str
    first_row: int  # data rows above it in its file
    filler: pa.Array | None = None  # why each row is no record, such as "blank"; null if it is one

    @cached_property
    def names(self) -> list[str]:
        return self.flat.column_names

    def strings(self, name: str) -> pa.Array:
        """A column as strings. It is null in filler, and throughout for a key that no row has."""
        if name not in self.names:
            return pa.nulls(len(self.table), pa.string())
        cells = as_strings(self.flat[name])
        if self.filler is None:
            return cells
        return pc.if_else(self.filler.is_null(), cells, string_scalar(None))

    def place(self, row: int) -> str:
        return f"{self.origin}, data row {self.first_row + row + 1:,}"


@dataclass
class Pieces:
    """Pieces that are interpreted together: one while streaming, or all of an input."""

    parts: list[Piece]

    @property
    def origin(self) -> str:
        return self.parts[0].origin

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for piece in self.parts for name in piece.names))

    def strings(self, name: str) -> pa.ChunkedArray:
        return pa.chunked_array([piece.strings(name) for piece in self.parts])

    def place(self, row: int) -> str:
        for piece in self.parts:
            if row < len(piece.table):
                break
            row -= len(piece.table)
        return piece.place(row)

"""Rows as they come from a file, and where in it they lie."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from sentirule.io.arrays import as_strings


@dataclass
class Piece:
    """Consecutive rows of one file."""

    table: pa.RecordBatch  # the columns as written
    flat: pa.RecordBatch  # the same, with unique names and nested objects spread out
    origin: str
    first_row: int  # data rows above it in its file

    @cached_property
    def names(self) -> list[str]:
        return self.flat.column_names

    def strings(self, name: str) -> pa.Array:
        """A column as strings. A key that no record here has is all null."""
        if name not in self.names:
            return pa.nulls(len(self.table), pa.string())
        return as_strings(self.flat[name])

    def place(self, row: int) -> str:
        return f"{self.origin}, data row {self.first_row + row + 1:,}"


@dataclass
class Rows:
    """Pieces that are interpreted together: one while streaming, or all of an input."""

    pieces: list[Piece]

    @property
    def origin(self) -> str:
        return self.pieces[0].origin

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for piece in self.pieces for name in piece.names))

    def strings(self, name: str) -> pa.ChunkedArray:
        return pa.chunked_array([piece.strings(name) for piece in self.pieces])

    def place(self, row: int) -> str:
        for piece in self.pieces:
            if row < len(piece.table):
                break
            row -= len(piece.table)
        return piece.place(row)

"""Class labels and groups, with spellings that differ only in case or spaces made one."""

import logging
import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io import limits
from sentirule.io.arrays import string_array
from sentirule.io.cells import Distinct, is_missing
from sentirule.io.names import listing
from sentirule.io.tables import Piece
from sentirule.io.terminal import excerpt

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def _key(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).removesuffix(".")


def _as_label(cell: str) -> str:
    """A spreadsheet or a data frame may have turned the label 1 into 1.0."""
    return re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", cell.strip())


class Spellings(dict[str, str | None]):
    """Maps a cell to the first spelling of it that was seen, or to None if it holds no value."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __missing__(self, cell: str) -> str | None:
        self[cell] = None
        if not is_missing(cell, none=False):
            self[cell] = self._first.setdefault(_key(cell), " ".join(cell.split()))
        return self[cell]

    def read(self, piece: Piece, name: str) -> pa.Array:
        cells = Distinct(piece, name)
        return cells.spread(string_array([self[cell] for cell in cells.values]))


class LabelReader:
    """Reads one column of labels. They are integers if all those in the sample are."""

    def __init__(self, name: str, sample: list[Piece]) -> None:
        self.name = name
        self._counts: Counter[str] = Counter()
        self._spellings = Spellings()
        written: Counter[str] = Counter()
        for piece in sample:
            if len(written) <= limits.MAX_CLASSES:
                cells = Distinct(piece, name)
                written.update(dict(zip(cells.values, cells.counts, strict=True)))
        # The commonest spelling goes first, and so stands for the others.
        labels = {cell: self._spellings[_as_label(cell)] for cell, _ in written.most_common()}
        merged = [cell for cell, label in labels.items() if label and label != _as_label(cell)]
        if merged:
            logging.getLogger("sentirule").info(
                "Labels read as their usual spelling: %s.", listing(merged, 10)
            )
        classes = list(filter(None, labels.values()))
        self._integers = bool(classes) and all(map(_INTEGER.fullmatch, classes))

    def read(self, piece: Piece) -> pa.Array:
        cells = Distinct(piece, self.name)
        labels = [self._spellings[_as_label(cell)] for cell in cells.values]
        for label, rows in zip(labels, cells.counts, strict=True):
            if label is not None:
                self._counts[label] += rows
        self._refuse_fragments(piece, cells, labels)
        if len(self._counts) > limits.MAX_CLASSES:
            raise InputError(
                f"{piece.origin}: {excerpt(self.name)} has more than {limits.MAX_CLASSES} "
                "different values, the limit for classes. Is it an id? Name the column of "
                "classes with --label, or of stars with --rating."
            )
        if not self._integers:
            return cells.spread(string_array(labels))
        for at, label in enumerate(labels):
            if label is not None and not _INTEGER.fullmatch(label):
                raise InputError(
                    f"{cells.place(at)}: the label is {excerpt(label)}, but those above it are "
                    "whole numbers. Write them all one way."
                )
        return cells.spread(string_array(labels).cast(pa.int64()))

    def _refuse_fragments(self, piece: Piece, cells: Distinct, labels: list[str | None]) -> None:
        """Refuse a one-off label that reads like the rest of a sentence, or has a label beside it."""
        once = np.array([self._counts[label or ""] == 1 for label in labels], bool)
        if not once.any() or self.name not in piece.names:
            return
        usual = {_key(label) for label, rows in self._counts.items() if rows > 1}
        continues = np.array([bool(re.match(r" \S+ \S+ \S", cell)) for cell in cells.values])
        suspects = once[cells.codes]
        shifted = suspects & continues[cells.codes] & (not continues[~once].any())
        for name in piece.names[piece.names.index(self.name) + 1 :]:
            right = Distinct(piece, name)
            holds_label = np.array([_key(cell[:200]) in usual for cell in right.values])
            if not holds_label[right.codes[~suspects]].any():
                shifted |= holds_label[right.codes]
        if shifted.any():
            row = int(shifted.argmax())
            raise InputError(
                f"{piece.place(row)}: the label {excerpt(cells.values[cells.codes[row]])} looks "
                "like a part of the text, spilled by an unquoted comma. Mend the row, or export "
                "the file again."
            )

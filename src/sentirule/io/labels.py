"""Class labels, with spellings that differ only in case or spaces made one."""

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
from sentirule.io.tables import Piece
from sentirule.io.terminal import excerpt

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def _tidy(cell: str) -> str:
    label = " ".join(unicodedata.normalize("NFC", cell).split())
    return re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", label)


class LabelReader:
    """Reads one column of labels. They are integers if all those in the sample are."""

    def __init__(self, name: str, sample: list[Piece]) -> None:
        self.name = name
        self._counts: Counter[str] = Counter()
        spellings: Counter[str] = Counter()
        for piece in sample:
            cells = Distinct(piece, name)
            for cell, rows in zip(cells.values, cells.counts, strict=True):
                if not is_missing(cell, none=False):
                    spellings[_tidy(cell)] += rows
        self._spelling: dict[str, str] = {}
        for label, _ in spellings.most_common():
            if (usual := self._spelling.setdefault(label.casefold(), label)) != label:
                if len(self._spelling) <= limits.MAX_CLASSES:
                    logging.getLogger("sentirule").info(
                        "The label %s is read as %s.", excerpt(label), excerpt(usual)
                    )
        self._integers = bool(spellings) and all(map(_INTEGER.fullmatch, spellings))

    def read(self, piece: Piece) -> pa.Array:
        cells = Distinct(piece, self.name)
        labels = [self._label(cell) for cell in cells.values]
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

    def _label(self, cell: str) -> str | None:
        if is_missing(cell, none=False):
            return None
        label = _tidy(cell)
        return self._spelling.setdefault(label.casefold(), label)

    def _refuse_fragments(self, piece: Piece, cells: Distinct, labels: list[str | None]) -> None:
        """Refuse a row whose label is a one-off while a usual label sits further right."""
        once = [at for at, label in enumerate(labels) if label and self._counts[label] == 1]
        if not once or self.name not in piece.names:
            return
        usual = {label.casefold() for label, rows in self._counts.items() if rows > 1}
        suspects = np.isin(cells.codes, once)
        shifted = np.zeros(len(suspects), bool)
        for name in piece.names[piece.names.index(self.name) + 1 :]:
            right = Distinct(piece, name)
            holds_label = np.array([_tidy(cell[:200]).casefold() in usual for cell in right.values])
            if not holds_label[right.codes[~suspects]].any():
                shifted |= holds_label[right.codes]
        if shifted.any():
            row = int(shifted.argmax())
            raise InputError(
                f"{piece.place(row)}: the label {excerpt(cells.values[cells.codes[row]])} looks "
                "like a part of the text, spilled by an unquoted comma. Mend the row, or export "
                "the file again."
            )

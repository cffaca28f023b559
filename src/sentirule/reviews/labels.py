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
from sentirule.io.pieces import Rows
from sentirule.terminal import excerpt

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def _key(tidy: str) -> str:
    return unicodedata.normalize("NFKC", tidy).casefold().removesuffix(".")


def _as_label(cell: str) -> str:
    """A spreadsheet or a data frame may have turned the label 1 into 1.0."""
    return re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", cell.strip())


class _Spellings(dict[str, str | None]):
    """Maps a cell to the first spelling of it that was seen, or to None if it holds no value."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __missing__(self, cell: str) -> str | None:
        tidy = " ".join(cell.split())
        missing = len(tidy) < 10 and is_missing(tidy, none=False)
        spelling = self[cell] = None if missing else self._first.setdefault(_key(tidy), tidy)
        return spelling


class GroupReader:
    """Reads one column of products, places or other groups."""

    def __init__(self, name: str) -> None:
        self.name, self._spellings = name, _Spellings()

    def read(self, rows: Rows) -> pa.Array:
        cells = Distinct(rows, self.name)
        groups = {at: self._spellings[cells.values[at]] for at in cells.commonest_first()}
        return cells.spread(string_array([groups[at] for at in range(len(groups))]))


class LabelReader:
    """Reads one column of labels. They are integers if all those in the first rows are."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._counts: Counter[str] = Counter()
        self._spellings = _Spellings()
        self._integers: bool | None = None

    def read(self, rows: Rows) -> pa.Array:
        cells = Distinct(rows, self.name)
        labels: list[str | None] = [None] * len(cells.values)
        merged = []
        # The commonest spelling goes first, and so stands for the others.
        for at in cells.commonest_first():
            is_new = (written := _as_label(cells.values[at])) not in self._spellings
            if label := self._spellings[written]:
                labels[at] = label
                self._counts[label] += cells.counts[at]
                merged += [written] if is_new and label != written else []
            if len(self._counts) > limits.MAX_CLASSES:
                break
        self._refuse_fragments(rows, cells, labels)
        if len(self._counts) > limits.MAX_CLASSES:
            raise InputError(
                f"{rows.origin}: {excerpt(self.name)} has more than {limits.MAX_CLASSES} "
                "different values, the limit for classes. Is it an id? Name the column of "
                "classes with --label, or of stars with --rating."
            )
        if merged:
            logging.getLogger("sentirule").info(
                "Labels read as their usual spelling: %s.", listing(merged, 10)
            )
        if self._integers is None:
            self._integers = bool(self._counts) and all(map(_INTEGER.fullmatch, self._counts))
        if not self._integers:
            return cells.spread(string_array(labels))
        for at, label in enumerate(labels):
            if label is not None and not _INTEGER.fullmatch(label):
                raise InputError(
                    f"{cells.place(at)}: the label is {excerpt(label)}, but those above it are "
                    "whole numbers. Write them all one way."
                )
        return cells.spread(string_array(labels).cast(pa.int64()))

    def _refuse_fragments(self, rows: Rows, cells: Distinct, labels: list[str | None]) -> None:
        """Refuse a one-off label that reads like the rest of a sentence, or displaced a label."""
        usual = {_key(label) for label, count in self._counts.items() if count > 1}
        once = np.array([bool(label) and self._counts[label or ""] == 1 for label in labels], bool)
        if not usual or not once.any() or self.name not in rows.names:
            return
        continues = np.array([bool(re.match(r" \S+ \S+ \S", cell)) for cell in cells.values])
        suspects = once[cells.codes]
        shifted = suspects & continues[cells.codes] & (not continues[~once].any())
        for name in rows.names[rows.names.index(self.name) + 1 :]:
            right = Distinct(rows, name)
            holds_label = np.array([_key(cell[:200].strip()) in usual for cell in right.values])
            if not holds_label[right.codes[~suspects]].any():
                shifted |= holds_label[right.codes]
        if shifted.any():
            row = int(shifted.argmax())
            raise InputError(
                f"{rows.place(row)}: the label {excerpt(cells.values[cells.codes[row]])} looks "
                "like a part of the text, spilled by an unquoted comma. Mend the row, or export "
                "the file again."
            )

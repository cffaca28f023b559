"""Class labels and groups, with spellings that differ only in case or spaces made one."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io import limits
from sentirule.io.arrays import string_array
from sentirule.io.cells import Distinct, is_missing
from sentirule.io.names import listing
from sentirule.io.pieces import Pieces
from sentirule.terminal import excerpt

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_LIST = re.compile(r"""\[(["']|\d+, ?\d.*\]$)""")  # as JSON, Parquet and pandas give it
_LONGEST_VALUE, _LONGEST_MARK = 200, 9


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
        missing = len(tidy) <= _LONGEST_MARK and is_missing(tidy)
        spelling = self[cell] = None if missing else self._first.setdefault(_key(tidy), tidy)
        return spelling


class GroupReader:
    """Reads one column of products, places or other groups."""

    def __init__(self, name: str) -> None:
        self.name, self._spellings = name, _Spellings()

    def read(self, rows: Pieces) -> dict[str, pa.Array]:
        cells = Distinct(rows, self.name)
        groups = {at: self._spellings[cells.values[at]] for at in cells.commonest_first()}
        return {"group": cells.spread(string_array([groups[at] for at in range(len(groups))]))}


class LabelReader:
    """Reads one column of labels. They are integers if all those in the first rows are."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._counts: Counter[str] = Counter()
        self._spellings = _Spellings()
        self._integers: bool | None = None

    def read(self, rows: Pieces) -> dict[str, pa.Array]:
        cells = Distinct(rows, self.name)
        if listed := [at for at, cell in enumerate(cells.values) if _LIST.match(cell)]:
            raise InputError(
                f"{cells.place(listed[0])}: the label {excerpt(cells.values[listed[0]])} is a "
                "list. To learn several categories for one text, use `sentirule aspects train`."
            )
        labels: list[str | None] = [None] * len(cells.values)
        merged = []
        # The commonest spelling goes first, and so stands for the others.
        for at in cells.commonest_first():
            is_new = (written := _as_label(cells.values[at])) not in self._spellings
            if label := self._spellings[written]:
                labels[at] = label
                self._counts[label] += int(cells.counts[at])
                merged += [written] if is_new and label != written else []
            if len(self._counts) > limits.MAX_CLASSES:
                break
        usual = {_key(label) for label, count in self._counts.items() if count > 1}
        once = np.array([bool(label) and self._counts[label or ""] == 1 for label in labels], bool)
        if usual and once.any():
            refuse_spills(rows, self.name, cells, once, lambda cell: _key(cell.strip()) in usual)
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
            return {"label": cells.spread(string_array(labels))}
        for at, label in enumerate(labels):
            if label is not None and not _INTEGER.fullmatch(label):
                raise InputError(
                    f"{cells.place(at)}: the label is {excerpt(label)}, but those above it are "
                    "whole numbers. Write them all one way."
                )
        return {"label": cells.spread(string_array(labels).cast(pa.int64()))}


def refuse_spills(
    rows: Pieces,
    name: str,
    cells: Distinct,
    odd: np.ndarray,
    belongs: Callable[[str], object],
    least_words: int = 3,
) -> None:
    """Refuse an `odd` value that is the rest of a sentence, or has pushed the true one aside."""
    continues: Callable[[str], object] = re.compile(r" \S+" * least_words).match
    suspects = odd[cells.codes]
    for other in rows.names[rows.names.index(name) :]:
        column = cells if other == name else Distinct(rows, other)
        for sign in [continues] if other == name else [continues, belongs]:
            shown = np.array([bool(sign(cell[:_LONGEST_VALUE])) for cell in column.values])
            shown = shown[column.codes]
            if shown.any() and not shown[~suspects].any():
                row = int(shown.argmax())
                raise InputError(
                    f"{rows.place(row)}: {excerpt(cells.values[cells.codes[row]])} in "
                    f"{excerpt(name)} looks like a part of the text, spilled by an unquoted comma "
                    "or line break. Mend the row, or export the file again."
                )

"""Judged mentions as Arrow columns, with no Python object for each one."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.aspects.explaining import Judged
from sentirule.io.arrays import from_numpy, string_array, string_scalar
from sentirule.scoring.model import softmax
from sentirule.text.buffers import Column, as_column, as_strings, utf8
from sentirule.text.tokens import gather_ranges

Columns = dict[str, pa.Array]


class _Excerpts:
    """Cuts pieces out of texts, at string indexes."""

    def __init__(self, texts: Column) -> None:
        if type(texts) is list:  # which may hold surrogates, and Arrow's strings may not
            texts = as_column(string_array(as_strings(texts)))
        self._data, bounds = utf8(texts)
        continuing = np.flatnonzero(self._data & 0xC0 == 0x80)  # bytes that begin no character
        self._characters_before = continuing - np.arange(len(continuing))
        self._firsts = bounds - continuing.searchsorted(bounds)

    def cut(self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
        """Null where there is nothing between start and end."""
        edges = self._firsts[rows, None] + np.column_stack([starts, ends])
        edges += self._characters_before.searchsorted(edges, side="right")
        picked, offsets = gather_ranges(edges.reshape(-1), np.arange(0, edges.size, 2))
        valid = np.packbits(starts < ends, bitorder="little")
        buffers = map(pa.py_buffer, (valid, offsets.astype(np.int32), self._data[picked]))
        return pa.Array.from_buffers(pa.string(), len(rows), list(buffers))


def mention_columns(
    texts: Column, rows: np.ndarray, first_row: int, judged: Judged, names: list[str]
) -> Columns:
    """Mention `m` lies in `texts[rows[m]]`, and `names` are those of the categories."""
    tokens, mentions, excerpts = judged.passage.tokens, judged.mentions, _Excerpts(texts)

    def places(first: np.ndarray, stop: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        found = np.zeros((2, len(first)), np.int32)
        found[:, wanted] = tokens.starts[first[wanted]], tokens.ends[stop[wanted] - 1]
        return found

    explicit = mentions.explicit > 0
    start, end = places(mentions.first, mentions.stop, explicit)
    one, other = (
        excerpts.cut(rows, *places(first, stop, first < stop))
        for first, stop in judged.opinions.transpose(1, 2, 0)
    )
    both = pc.binary_join_element_wise(one, other, string_scalar("; "))
    return {
        "row": from_numpy(rows.astype(np.int64) + first_row),
        "target": excerpts.cut(rows, start, end),
        "start": from_numpy(start, explicit),
        "end": from_numpy(end, explicit),
        "category": string_array(names).take(from_numpy(mentions.category, mentions.category >= 0)),
        "polarity": string_array(judged.classes.labels.tolist()).take(
            from_numpy(judged.scores.argmax(axis=1))
        ),
        "confidence": from_numpy(softmax(judged.scores).max(axis=1)),
        "opinion": pc.coalesce(both, one, string_scalar("")),
    }


def join_columns(parts: Sequence[Columns]) -> Columns:
    return {name: pa.concat_arrays([part[name] for part in parts]) for name in parts[0]}

"""Judged mentions as Arrow columns, with no Python object for each one."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.aspects.explaining import Judged
from sentirule.io.arrays import from_numpy, string_array, string_scalar
from sentirule.scoring.verdicts import softmax
from sentirule.text.buffers import Column, as_column, as_strings, utf8
from sentirule.text.ragged import gather_ranges

Columns = dict[str, pa.Array]

_BETWEEN_OPINIONS, _NO_OPINION = string_scalar("; "), string_scalar("")


def _excerpts(texts: Column, rows: np.ndarray, places: np.ndarray) -> pa.Array:
    """The piece of `texts[rows[i]]` between the string indexes `places[i]`; null if it is empty."""
    if type(texts) is list:  # which may hold surrogates, and Arrow's strings may not
        texts = as_column(string_array(as_strings(texts)))
    data, bounds = utf8(texts)
    continuing = np.flatnonzero(data & 0xC0 == 0x80)  # bytes that begin no character
    edges = (bounds - continuing.searchsorted(bounds))[rows, None] + places
    edges += (continuing - np.arange(len(continuing))).searchsorted(edges, side="right")
    picked, offsets = gather_ranges(edges.reshape(-1), np.arange(0, edges.size, 2))
    valid = np.packbits(places[:, 0] < places[:, 1], bitorder="little")
    buffers = map(pa.py_buffer, (valid, offsets.astype(np.int32), data[picked]))
    return pa.Array.from_buffers(pa.string(), len(rows), list(buffers))


def mention_columns(texts: Column, rows: np.ndarray, first_row: int, judged: Judged) -> Columns:
    """Mention `m` lies in `texts[rows[m]]`."""
    tokens, mentions, size = judged.passage.tokens, judged.mentions, len(rows)
    # The targets, then the first opinions, then the second ones.
    targets = np.stack([mentions.first, mentions.stop * mentions.explicit], axis=1)
    first, stop = np.concatenate([targets, *judged.opinions.swapaxes(0, 1)]).T
    places, filled = np.zeros((len(first), 2), np.int32), first < stop
    places[filled, 0] = tokens.starts[first[filled]]
    places[filled, 1] = tokens.ends[stop[filled] - 1]
    excerpts = _excerpts(texts, np.tile(rows, 3), places)
    one, other = excerpts[size : 2 * size], excerpts[2 * size :]
    both = pc.binary_join_element_wise(one, other, _BETWEEN_OPINIONS)
    return {
        "row": from_numpy(rows.astype(np.int64) + first_row),
        "target": excerpts[:size],
        "start": from_numpy(places[:size, 0], filled[:size]),
        "end": from_numpy(places[:size, 1], filled[:size]),
        "category": string_array(judged.names).take(
            from_numpy(mentions.category, mentions.category >= 0)
        ),
        "polarity": string_array(judged.classes.labels.tolist()).take(
            from_numpy(judged.scores.argmax(axis=1))
        ),
        "confidence": from_numpy(softmax(judged.scores).max(axis=1)),
        "opinion": pc.coalesce(both, one, _NO_OPINION),
    }


def join_columns(parts: Sequence[Columns]) -> Columns:
    return {name: pa.concat_arrays([part[name] for part in parts]) for name in parts[0]}

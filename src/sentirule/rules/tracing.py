"""Which trained word an extended rule is close to, so that an explanation can say so."""

import numpy as np

from sentirule.rules.given import NO_VECTOR, Knowledge
from sentirule.rules.solver import largest
from sentirule.rules.table import EXTENDED, NO_SOURCE
from sentirule.threads import map_threads
from sentirule.vectors.sentences import unit_rows

_MOST_SOURCES = 300  # of each class
_COLUMNS = 128  # the main ones of the space
_WORDS_AT_ONCE = 4096


def trace_sources(
    vectors: np.ndarray,
    known: Knowledge,
    weights: np.ndarray,
    texts: np.ndarray,
    origins: np.ndarray,
) -> np.ndarray:
    """For each extended word, the closest of the trained words that favour the same class."""
    sources, rows = np.full(len(weights), NO_SOURCE, np.int32), known.vector_rows
    is_plain = (rows != NO_VECTOR) & ~known.is_negated
    words = np.flatnonzero(is_plain)
    favoured = weights.argmax(axis=1)[words]

    def trace(label: int) -> None:
        alike = words[favoured == label]
        extended, seen = alike[origins[alike] == EXTENDED], alike[texts[alike] > 0]
        margins = weights[seen, label] - weights[seen].mean(axis=1)
        seen = seen[largest(margins * np.sqrt(texts[seen]), _MOST_SOURCES)]
        if len(seen):
            targets = unit_rows(vectors[rows[seen], :_COLUMNS]).T
            for part in np.array_split(extended, len(extended) // _WORDS_AT_ONCE + 1):
                sources[part] = seen[(vectors[rows[part], :_COLUMNS] @ targets).argmax(axis=1)]

    map_threads(trace, np.unique(favoured))
    # A negated word is traced to whatever the plain word is.
    of_plain = np.full(len(vectors) + 1, NO_SOURCE, np.int32)
    of_plain[rows[words]] = np.where(origins[words] == EXTENDED, sources[words], words)
    negated = (origins == EXTENDED) & known.is_negated
    sources[negated] = of_plain[rows[negated]]
    return sources

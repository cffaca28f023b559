"""The compiled matcher: a trie of terms, walked from each token.

A node of the trie is a row (parent, code, term, has children). The first `roots` rows are the
words, by code. The rest are a hash table whose rows hold their whole key, so it is exact.
A term that is a whole pattern has that pattern's number; members of sets are numbered after.
"""

from typing import Any

import numpy as np
from numba import int64, uint64
from numpy import ndarray

from sentirule.compiled import kernel
from sentirule.text.flags import CONCEDED, NEGATED, SENTENCE_START

NODE_COLUMNS = PARENT, CODE, TERM, HAS_CHILDREN = range(4)
NO_TERM = -1
FULL = -1
_MIX = np.uint64(0x9E3779B97F4A7C15)


@kernel(allocates=False, forceinline=True)
def _child(nodes: ndarray, roots: int, parent: int, code: int) -> int:
    """The row that holds this edge, or the empty row where it would go."""
    mask = len(nodes) - roots - 1
    slot = int64((uint64(parent) << uint64(29) ^ uint64(code)) * _MIX >> uint64(34)) & mask
    while nodes[roots + slot, CODE] and (
        nodes[roots + slot, CODE] != code or nodes[roots + slot, PARENT] != parent
    ):
        slot = (slot + 1) & mask
    return roots + slot


@kernel(allocates=False)
def insert_terms(nodes: ndarray, roots: int, codes: ndarray, spans: ndarray, ends: ndarray) -> None:
    """Add each term `codes[spans[t, 0]:spans[t, 1]]`, and note the node where it ends."""
    for term in range(len(spans)):
        node = int64(codes[spans[term, 0]])
        for at in range(spans[term, 0] + 1, spans[term, 1]):
            nodes[node, HAS_CHILDREN] = 1
            child = _child(nodes, roots, node, codes[at])
            nodes[child, PARENT], nodes[child, CODE] = node, codes[at]
            node = child
        ends[term] = node


@kernel(allocates=False)
def match(
    words: ndarray,
    flags: ndarray,
    offsets: ndarray,
    trie: Any,
    sets: Any,
    seen: ndarray,
    output: Any,
    places: ndarray,
) -> int:
    """List each text's distinct patterns, and whether each occurs only where it is conceded.

    `seen` has a zero for each term, and is left so. If `places` has rows, every occurrence of a
    term goes there as (term, first token, last token). Returns their count, or FULL.
    """
    nodes, roots, n_patterns = trie
    anchored, set_patterns, member_offsets, members = sets
    found, conceded, found_offsets = output
    count = n_places = 0
    found_offsets[0] = 0
    for text in range(len(offsets) - 1):
        first, end = count, offsets[text + 1]
        full = False
        for at in range(offsets[text], end):
            node = int64(words[at]) << 1 | flags[at] & NEGATED
            node = node if node < roots else 0
            strength = 1 if flags[at] & CONCEDED else 2
            last = at
            while not full:
                term = nodes[node, TERM]
                if term != NO_TERM:
                    found[count] = term
                    count += seen[term] == 0
                    seen[term] |= strength
                    if len(places):
                        places[n_places, 0], places[n_places, 1] = term, at
                        places[n_places, 2] = last
                        n_places += 1
                    full = count == len(found) or 0 < n_places == len(places)
                last += 1
                if not nodes[node, HAS_CHILDREN] or last == end or flags[last] & SENTENCE_START:
                    break
                node = _child(nodes, roots, node, int64(words[last]) << 1 | flags[last] & NEGATED)
        if len(members):
            for at in range(first, count):
                for candidate in range(anchored[found[at]], anchored[found[at] + 1]):
                    strength = 2
                    for member in range(member_offsets[candidate], member_offsets[candidate + 1]):
                        strength = min(strength, seen[members[member]])
                        if not strength:
                            break
                    if strength and not full:
                        found[count] = set_patterns[candidate]
                        seen[found[count]] = strength
                        count += 1
                        full = count == len(found)
        stop, count = count, first
        for at in range(first, stop):
            term = found[at]
            found[count], conceded[count] = term, seen[term] == 1
            count += term < n_patterns
            seen[term] = 0
        if full:
            return FULL
        found_offsets[text + 1] = count
    return n_places

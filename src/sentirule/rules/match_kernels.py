"""The compiled matcher: a trie of terms, walked from all tokens at once, one word at a time.

The trie is (roots, edges, sieve). A node's value is twice its term, plus one if it has children.
`roots` has the value of each word's node, by code. `edges` is a hash table of (parent, code,
value) rows, which hold their whole key, so it is exact. A bit of `sieve` is set for each edge's
hash: it fits in the CPU's cache, and spares most absent phrases a slow look at `edges`.
A term that is a whole pattern has that pattern's number; members of sets are numbered after.
"""

from typing import Any

import numpy as np
from numba import int64, uint64
from numpy import ndarray

from sentirule.compiled import kernel, prefetch
from sentirule.text.flags import CONCEDED, NEGATED, SENTENCE_START

PARENT, CODE, VALUE = range(3)
EDGE_WIDTH = 4  # so that no row straddles two cache lines
WALK_COLUMNS = START, NODE, NEXT, SLOT = range(4)
WALKS = 512
NO_TERM = -1
FULL = -1
_MIX = np.uint64(0x9E3779B97F4A7C15)


@kernel(forceinline=True)
def _hash(parent: int, code: int) -> int:
    return int64((uint64(parent) << uint64(27) ^ uint64(code)) * _MIX >> uint64(33))


@kernel(forceinline=True)
def _edge(edges: ndarray, slot: int, parent: int, code: int) -> Any:
    """The row that holds this edge, or the empty row where it would go."""
    row = uint64(slot)
    while (edges[row, CODE] != code or edges[row, PARENT] != parent) and edges[row, CODE]:
        row = row + uint64(1) & uint64(len(edges) - 1)
    return row


@kernel
def insert_terms(trie: Any, codes: ndarray, spans: ndarray, ends: ndarray) -> None:
    """Add each term `codes[spans[t, 0]:spans[t, 1]]`, and note the node where it ends.

    A word's node is its code. Any other is the number of roots plus its row in `edges`.
    """
    roots, edges, sieve = trie
    for term in range(len(spans)):
        node = int64(codes[spans[term, 0]])
        for at in range(spans[term, 0] + 1, spans[term, 1]):
            if node < len(roots):
                roots[node] |= 1
            else:
                edges[node - len(roots), VALUE] |= 1
            mixed = _hash(node, codes[at])
            sieve[mixed >> 3 & len(sieve) - 1] |= 1 << (mixed & 7)
            row = _edge(edges, mixed & len(edges) - 1, node, codes[at])
            edges[row, PARENT], edges[row, CODE] = node, codes[at]
            node = len(roots) + int64(row)
        ends[term] = node


@kernel
def match(
    words: ndarray,
    flags: ndarray,
    offsets: ndarray,
    trie: Any,
    sets: Any,
    scratch: Any,
    output: Any,
    places: ndarray,
) -> int:
    """List each text's distinct patterns, and whether each occurs only where it is conceded.

    `seen` has a zero for each term and one more, and is left so unless the result is FULL.
    If `places` has rows, every occurrence of a term goes there as (term, first token, last token),
    and the result is their count. Loops avoid branching on the text, which no CPU can predict.
    """
    roots, edges, sieve = trie
    n_patterns, anchored, set_patterns, member_offsets, members = sets
    seen, walks = scratch
    found, conceded, found_offsets = output
    count = n_places = found_offsets[0] = 0
    for text in range(len(offsets) - 1):
        first, end = count, offsets[text + 1]
        for window in range(offsets[text], end, WALKS):
            n_walks = min(WALKS, end - window)
            for walk in range(uint64(n_walks)):
                at = uint64(window) + walk
                code = int64(words[at]) << 1 | flags[at] & NEGATED
                code *= code < len(roots)
                walks[walk, START], walks[walk, NODE] = walk, code
                walks[walk, NEXT] = roots[uint64(code)]
            length = 1
            while n_walks:
                if count + n_walks >= len(found) or 0 < len(places) <= n_places + n_walks:
                    return FULL
                # Note the terms that the walks have reached, and keep the walks that may go on.
                going = 0
                for walk in range(uint64(n_walks)):
                    start, node, value = walks[walk, START], walks[walk, NODE], walks[walk, NEXT]
                    at, term = uint64(window + start), value >> 1
                    mark = uint64(term + 1)
                    found[uint64(count)] = term
                    count += (seen[mark] == 0) & (term != NO_TERM)
                    seen[mark] |= 2 - (flags[at] & CONCEDED != 0)
                    if len(places):
                        places[n_places, 0], places[n_places, 1] = term, at
                        places[n_places, 2] = window + start + length - 1
                        n_places += term != NO_TERM
                    at = uint64(min(window + start + length, end - 1))
                    code = int64(words[at]) << 1 | flags[at] & NEGATED
                    mixed = _hash(node, code)
                    possible = value & sieve[uint64(mixed >> 3 & len(sieve) - 1)] >> (mixed & 7) & 1
                    possible &= (window + start + length < end) & (flags[at] & SENTENCE_START == 0)
                    slot, to = mixed & len(edges) - 1, uint64(going)
                    prefetch(edges, slot * possible)
                    walks[to, START], walks[to, NODE] = start, node
                    walks[to, NEXT], walks[to, SLOT] = code, slot
                    going += possible
                for walk in range(uint64(going)):
                    row = _edge(edges, walks[walk, SLOT], walks[walk, NODE], walks[walk, NEXT])
                    walks[walk, NODE], walks[walk, NEXT] = (
                        len(roots) + int64(row),
                        edges[row, VALUE],
                    )
                n_walks, length = going, length + 1
        if len(members):
            for at in range(first, count):
                for candidate in range(anchored[found[at]], anchored[found[at] + 1]):
                    strength = 2
                    for member in range(member_offsets[candidate], member_offsets[candidate + 1]):
                        strength = min(strength, seen[members[member] + 1])
                        if not strength:
                            break
                    if strength:
                        if count == len(found):
                            return FULL
                        found[count] = set_patterns[candidate]
                        seen[found[count] + 1] = strength
                        count += 1
        stop, count = count, first
        for at in range(uint64(first), uint64(stop)):
            term = found[at]
            found[uint64(count)], conceded[uint64(count)] = term, seen[uint64(term + 1)] == 1
            count += term < n_patterns
            seen[uint64(term + 1)] = 0
        found_offsets[text + 1] = count
    return n_places

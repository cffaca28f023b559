"""The compiled matcher: a trie of terms, walked from all tokens at once, one word at a time.

The trie is (roots, edges, sieve). A node's value is its term plus one, or 0 if none.
`roots` has the value of each word's node, by code. `edges` is a hash table of (parent, code,
value) rows, which hold their whole key, so it is exact. Two bits of `sieve` are set for each edge's
hash: it fits in the CPU's cache, and spares most absent phrases a slow look at `edges`.
A term that is a whole pattern has that pattern's number; members of sets are numbered after.
"""

import numpy as np
from numba import int32, int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, kernel, prefetch, subroutine
from sentirule.text.flags import CONCEDED, NEGATED, SENTENCE_START

PARENT, CODE, VALUE = range(3)
EDGE_WIDTH = 4  # so that no row straddles two cache lines
# By walk: its first token, its node, the value or hash held, its next code, its sieve bits, and
# the walks that pass. By token: its code, and its strength.
WALK_ROWS = START, NODE, HELD, NEXT, BITS, PICK, LINK, STRENGTH = range(8)
WALKS = 512
# Where a term occurs. A match has the bits of all its occurrences.
CONCEDED_ONLY, PLAIN, CLOSING = 1, 2, 4
CLOSING_TOKENS = 30  # the end of a text that is more than twice as long
NO_TERM = -1
FULL = -1
_MIX = tuple(np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32))


@kernel(forceinline=True)
def _hash(parent: int, code: int) -> tuple[uint32, uint32]:
    """A number for the edge, and its two bits in a word of the sieve."""
    mixed = uint32(uint32(parent) * _MIX[0] + uint32(code) * _MIX[1])
    mixed = uint32(uint32(mixed ^ mixed >> uint32(15)) * _MIX[2])
    mixed, one, five_bits = uint32(mixed ^ mixed >> uint32(16)), uint32(1), uint32(31)
    return mixed, uint32(one << (mixed >> uint32(27)) | one << (mixed >> uint32(22) & five_bits))


@kernel(forceinline=True)
def _edge(edges: ndarray, slot: int, parent: int, code: int) -> uint64:
    """The row that holds this edge, or the empty row where it would go."""
    row = uint64(slot)
    while min(
        uint32(edges[row, CODE] ^ code | edges[row, PARENT] ^ parent), uint32(edges[row, CODE])
    ):
        row = row + uint64(1) & uint64(len(edges) - 1)
    return row


@kernel
def insert_terms(trie: Arrays, codes: ndarray, spans: ndarray, ends: ndarray) -> None:
    """Add each term `codes[spans[t, 0]:spans[t, 1]]`, and note the node where it ends.

    A word's node is its code. Any other is the number of roots plus its row in `edges`.
    """
    roots, edges, sieve = trie
    for term in range(len(spans)):
        node = int64(codes[spans[term, 0]])
        for at in range(spans[term, 0] + 1, spans[term, 1]):
            mixed, bits = _hash(node, codes[at])
            sieve[mixed & uint64(len(sieve) - 1)] |= bits
            row = _edge(edges, int64(mixed) & len(edges) - 1, node, codes[at])
            edges[row, PARENT], edges[row, CODE] = node, codes[at]
            node = len(roots) + int64(row)
        ends[term] = node


@subroutine
def _begin_walks(
    words: ndarray, flags: ndarray, closing: int, roots: ndarray, walks: ndarray
) -> None:
    """Start a walk at each of the first WALKS tokens, and list the codes that they may go on to."""
    starts, nodes, held = walks[START], walks[NODE], walks[HELD]
    links, strengths, reach = walks[LINK], walks[STRENGTH], min(len(words), walks.shape[1] - 1)
    for at in range(uint64(reach)):
        code = int32(words[at] << 1 | flags[at] & NEGATED)
        starts[at], nodes[at] = at, code if code < int32(len(roots)) else 0
        links[at] = 0 if flags[at] & SENTENCE_START else code
        strengths[at] = (
            CONCEDED_ONLY
            if flags[at] & CONCEDED
            else PLAIN | CLOSING * (int32(at) >= int32(closing))
        )
    links[reach] = 0
    for at in range(uint64(reach)):
        held[at] = roots[uint32(nodes[at])]


@subroutine
def _note_terms(walks: ndarray, n_walks: int, seen: ndarray, found: ndarray, count: int) -> int:
    """List the terms that the walks have reached, unless they are listed."""
    starts, held, strengths, listed = walks[START], walks[HELD], walks[STRENGTH], uint64(count)
    seen[0] = 1  # so that a node with no term is never listed
    for walk in range(uint64(n_walks)):
        mark = uint32(held[walk])
        before = seen[mark]
        seen[mark], found[listed] = before | strengths[uint32(starts[walk])], int64(mark) - 1
        listed += uint64(before == 0)
    return int64(listed)


@subroutine
def _step(
    walks: ndarray, n_walks: int, length: int, n_roots: int, edges: ndarray, sieve: ndarray
) -> int:
    """Move each walk on by a word, and drop most of those that have nowhere to go."""
    starts, nodes, held, links = walks[START], walks[NODE], walks[HELD], walks[LINK, length:]
    codes, bits, picks, going = walks[NEXT], walks[BITS], walks[PICK], uint64(0)
    # Short loops, so that the second runs on vectors and none runs out of registers.
    for walk in range(uint64(n_walks)):
        codes[walk] = links[uint32(starts[walk])]
    for walk in range(uint64(n_walks)):
        held[walk], bits[walk] = _hash(nodes[walk], codes[walk])
    for walk in range(uint64(n_walks)):
        picks[going] = walk
        going += uint64(uint32(bits[walk] & ~sieve[uint32(held[walk] & len(sieve) - 1)]) == 0)
    for pick in range(going):
        prefetch(edges, held[uint32(picks[pick])] & len(edges) - 1)
    for pick in range(going):
        walk = uint32(picks[pick])
        row = _edge(edges, held[walk] & len(edges) - 1, nodes[walk], codes[walk])
        starts[pick], nodes[pick], held[pick] = (
            starts[walk],
            n_roots + int64(row),
            edges[row, VALUE],
        )
    return int64(going)


@kernel
def match(
    words: ndarray,
    flags: ndarray,
    offsets: ndarray,
    trie: Arrays,
    sets: tuple[int, ndarray, ndarray, ndarray, ndarray],
    scratch: Arrays,
    output: Arrays,
    places: ndarray,
) -> int:
    """List each text's distinct patterns, and the bits for where each occurs.

    `seen[term + 1]` is zero for each term, and is left so unless the result is FULL.
    If `places` has rows, every occurrence of a term goes there as (term, first token, last token),
    and the result is their count. Loops avoid branching on the text, which no CPU can predict.
    """
    roots, edges, sieve = trie
    n_patterns, anchored, set_patterns, member_offsets, members = sets
    seen, walks = scratch
    found, settings, found_offsets = output
    count = n_places = found_offsets[0] = int64(0)
    for text in range(len(offsets) - 1):
        first, end = count, offsets[text + 1]
        closing = end - CLOSING_TOKENS * (end - offsets[text] > 2 * CLOSING_TOKENS)
        for window in range(offsets[text], end, WALKS):
            n_walks, length = min(WALKS, end - window), int64(1)
            _begin_walks(words[window:end], flags[window:end], closing - window, roots, walks)
            while n_walks:
                if count + n_walks >= len(found) or 0 < len(places) <= n_places + n_walks:
                    return FULL
                count = _note_terms(walks, n_walks, seen, found, count)
                for walk in range(n_walks if len(places) else 0):
                    at = window + walks[START, walk]
                    places[n_places, 0], places[n_places, 1] = walks[HELD, walk] - 1, at
                    places[n_places, 2] = at + length - 1
                    n_places += walks[HELD, walk] > 0
                if length == walks.shape[1] - WALKS:  # the longest term; the sieve lets strays by
                    break
                n_walks = _step(walks, n_walks, length, len(roots), edges, sieve)
                length += 1
        if len(members):
            for at in range(first, count):
                for candidate in range(anchored[found[at]], anchored[found[at] + 1]):
                    strength = PLAIN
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
            found[uint64(count)], settings[uint64(count)] = term, seen[uint64(term + 1)]
            count += term < n_patterns
            seen[uint64(term + 1)] = 0
        found_offsets[text + 1] = count
    return n_places

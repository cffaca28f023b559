"""The compiled matcher: a trie of terms, walked from many tokens at once, one word at a time.

The trie is (roots, edges, sieve). A node's value is its term plus one, or 0 if none.
`roots` has the value of each word's node, by code. `edges` is a hash table of (key, value) rows,
and a key is a whole parent and code, so it is exact. Two bits of `sieve` are set for each edge's
hash: it fits in the CPU's cache, and spares most absent phrases a slow look at `edges`.
A term that is a whole pattern has that pattern's number; members of sets are numbered after.
Loops avoid branching on the text, which no CPU can predict.
"""

import numpy as np
from numba import int32, int64, uint64
from numpy import ndarray

from sentirule.compiled import Arrays, Pointer, kernel, pointers, prefetch, shifted, subroutine
from sentirule.text.flags import CONCEDED, NEGATED, SENTENCE_START

EDGE_COLUMNS = KEY, VALUE = range(2)
SIEVE_SHIFT = 5  # a word of the sieve serves 16 rows of two numbers
WALKS = 512  # that start together
# Where a term occurs. A match has the bits of all its occurrences.
CONCEDED_ONLY, PLAIN, CLOSING = 1, 2, 4
CLOSING_TOKENS = 30  # the end of a text that is more than twice as long
NO_TERM = -1
FULL = -1
_MIX = np.uint64(0x9E3779B97F4A7C15)
# A token's step is its code, with _BARRIER added if no phrase may run on into it, and below that
# its setting. A walk's hit is its first token, its node's value and its first token's setting.
_SETTING_BITS, _SETTING, _BARRIER = 3, 7, 1 << 27
_VALUE_MASK, _END_OF_HITS = (1 << 32) - (1 << _SETTING_BITS), 1 << 62


@kernel(forceinline=True)
def _hash(key: int, last_slot: int) -> tuple[int, int]:
    """Where in `edges` to look first, and the key's two bits in a word of the sieve."""
    mixed = int64(uint64(key) * _MIX)
    return mixed >> 36 & last_slot, 1 << (mixed >> 58 & 63) | 1 << (mixed >> 31 & 63)


@kernel(forceinline=True)
def _find_edge(edges: Pointer, slot: int, last_slot: int, key: int) -> int:
    """The slot that holds this edge, or the empty one where it would go."""
    while min(uint64(edges[slot] ^ key), uint64(edges[slot])):
        slot = slot + 2 & last_slot
    return slot


@kernel
def insert_terms(trie: Arrays, codes: ndarray, spans: ndarray, ends: ndarray) -> None:
    """Add each term `codes[spans[t, 0]:spans[t, 1]]`, and note the node where it ends.

    A word's node is its code. Any other is the number of roots plus its row in `edges`.
    """
    (_, edges, sieve), last_slot = pointers(trie), trie[1].size - 2
    for term in range(len(spans)):
        node = int64(codes[spans[term, 0]])
        for at in range(spans[term, 0] + 1, spans[term, 1]):
            key = node << 32 | codes[at]
            slot, bits = _hash(key, last_slot)
            sieve[slot >> SIEVE_SHIFT] |= bits
            slot = _find_edge(edges, slot, last_slot, key)
            edges[slot], node = key, len(trie[0]) + (slot >> 1)
        ends[term] = node


@subroutine
def _walk(
    count: int,
    trie: tuple[Pointer, ...],
    n_roots: int,
    last_slot: int,
    scratch: tuple[Pointer, ...],
) -> tuple[int, int]:
    """Walk from each of the first `count` steps. Returns the number of lengths reached and of hits.

    The hits of each length begin at its cursor, follow the text, and close with _END_OF_HITS.
    """
    roots, edges, sieve = trie
    _, steps, cursors, hits, keys = scratch
    slots, bits, picks = shifted(keys, WALKS), shifted(keys, 2 * WALKS), shifted(keys, 3 * WALKS)
    # Short loops, so that some run on vectors and none runs out of registers.
    for at in range(count):
        code = steps[at] >> _SETTING_BITS & _BARRIER - 1
        keys[at] = code << 32 | steps[at + 1] >> _SETTING_BITS
        hits[at] = at << 32 | roots[code] << _SETTING_BITS | steps[at] & _SETTING
    start = length = 0
    while count:
        own, cursors[length], length = shifted(hits, start), start, length + 1
        own[count], longer, start = _END_OF_HITS, shifted(own, count + 1), start + count + 1
        for walk in range(count):
            slots[walk], bits[walk] = _hash(keys[walk], last_slot)
        going = 0
        for walk in range(count):
            picks[going] = walk
            going += bits[walk] & ~sieve[slots[walk] >> SIEVE_SHIFT] == 0
        for pick in range(going):
            prefetch(edges, slots[picks[pick]])
        count = 0
        for pick in range(going):
            walk = picks[pick]
            slot = _find_edge(edges, slots[walk], last_slot, keys[walk])
            longer[count] = own[walk] & ~_VALUE_MASK | edges[slot + VALUE] << _SETTING_BITS
            following = steps[(own[walk] >> 32) + length + 1] >> _SETTING_BITS
            keys[count] = n_roots + (slot >> 1) << 32 | following
            count += edges[slot] != 0
    return length, start


@subroutine
def _plan_steps(
    tokens: tuple[Pointer, ...],
    text: int,
    start: int,
    n_texts: int,
    n_roots: int,
    steps: Pointer,
    room: int,
) -> int:
    """Fill `steps` from the token `start` of a text on, and give the token to walk up to.

    Short texts are walked together, so that their waits for memory overlap.
    """
    words, flags, offsets = tokens
    last = text + 1
    while last < n_texts and offsets[last + 1] <= start + WALKS:
        last += 1
    stop = offsets[last] if offsets[last] < start + room else start + room
    steps = shifted(steps, -start)
    for at in range(start, stop):
        code = int32(words[at] << 1 | flags[at] & NEGATED)
        code = code * (code < int32(n_roots)) | _BARRIER * (flags[at] & SENTENCE_START != 0)
        steps[at] = code << _SETTING_BITS | (CONCEDED_ONLY if flags[at] & CONCEDED else PLAIN)
    steps[stop] = steps[stop + 1] = 0
    for own in range(text, last):
        end = offsets[own + 1]
        at = end - CLOSING_TOKENS * (end - offsets[own] > 2 * CLOSING_TOKENS)
        at, end = at if at > start else start, end if end < stop else stop
        while at < end:
            steps[at], at = steps[at] | (steps[at] & PLAIN) * (CLOSING // PLAIN), at + 1
        steps[end] |= _BARRIER << _SETTING_BITS
    return stop if stop < start + WALKS else start + WALKS


@kernel
def match(
    tokens: Arrays,
    trie: Arrays,
    n_patterns: int,
    sets: Arrays,
    scratch: Arrays,
    output: Arrays,
    places: ndarray,
) -> int:
    """List each text's distinct patterns, and the bits for where each occurs.

    `seen[term + 1]` is zero for each term, and is left so unless the result is FULL.
    If `places` has rows, every occurrence of a term goes there as (term, first token, last token),
    and the result is their count.
    """
    anchored, set_patterns, member_offsets, members = pointers(sets)
    seen, steps, cursors, hits, _ = pointers(scratch)
    found, settings, found_offsets = pointers(output)
    offsets, n_texts, room = pointers(tokens[2]), len(tokens[2]) - 1, len(output[0])
    n_roots, last_slot, n_steps = len(trie[0]), trie[1].size - 2, len(scratch[1]) - 2
    count = n_places = n_lengths = n_hits = found_offsets[0] = int64(0)
    origin = walked = offsets[0]
    seen[0] = 1  # so that a node with no term is never listed
    for text in range(n_texts):
        first, start, end = count, offsets[text], offsets[text + 1]
        while start < end:
            if start == walked:
                origin = start
                walked = _plan_steps(
                    pointers(tokens), text, start, n_texts, n_roots, steps, n_steps
                )
                n_lengths, n_hits = _walk(
                    walked - start, pointers(trie), n_roots, last_slot, pointers(scratch)
                )
                if count + n_hits >= room or 0 < len(places) <= n_places + n_hits:
                    return FULL
            start = end if end < walked else walked
            for extra in range(n_lengths):
                at = cursors[extra]
                while hits[at] < start - origin << 32:
                    value = (hits[at] & _VALUE_MASK) >> _SETTING_BITS
                    before = seen[value]
                    seen[value], found[count] = before | hits[at] & _SETTING, value - 1
                    count += before == 0
                    if len(places) and value:
                        place, token = (
                            shifted(pointers(places), 3 * n_places),
                            origin + (hits[at] >> 32),
                        )
                        place[0], place[1], place[2] = value - 1, token, token + extra
                        n_places += 1
                    at += 1
                cursors[extra] = at
        for at in range(first, count if len(sets[3]) else first):
            for candidate in range(anchored[found[at]], anchored[found[at] + 1]):
                setting, member = PLAIN, member_offsets[candidate]
                while setting and member < member_offsets[candidate + 1]:
                    own, member = seen[members[member] + 1], member + 1
                    setting = own if own < setting else setting
                if setting:
                    if count + n_hits >= room:
                        return FULL
                    found[count] = set_patterns[candidate]
                    seen[found[count] + 1] = setting
                    count += 1
        stop, count = count, first
        for at in range(first, stop):
            term = found[at]
            found[count], settings[count], seen[term + 1] = term, seen[term + 1], 0
            count += term < n_patterns
        found_offsets[text + 1] = count
    return n_places

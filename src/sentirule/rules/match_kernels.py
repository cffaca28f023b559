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
# its setting. A walk's hit is its node's value, and below that its first token's setting.
_SETTING_BITS, _SETTING, _BARRIER = 3, 7, 1 << 27


@kernel(forceinline=True)
def _hash(key: int, last_slot: int) -> tuple[int, int]:
    """Where in `edges` to look first, and the key's two bits in a word of the sieve."""
    mixed = int64(uint64(key) * _MIX)
    return mixed >> 36 & last_slot, 1 << (mixed >> 58 & 63) | 1 << (mixed >> 31 & 63)


@kernel(forceinline=True)
def _find_edge(edges: Pointer, last_slot: int, key: int) -> int:
    """The slot that holds this edge, or the empty one where it would go."""
    slot = _hash(key, last_slot)[0]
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
            slot = _find_edge(edges, last_slot, key)
            edges[slot], node = key, len(trie[0]) + (slot >> 1)
        ends[term] = node


@subroutine
def _walk(
    steps: Pointer,
    count: int,
    trie: tuple[Pointer, ...],
    n_roots: int,
    last_slot: int,
    walks: tuple[Pointer, ...],
) -> int:
    """Walk from each of `count` tokens, and give the number of hits: first words, then phrases.

    A phrase's walk also has the key of its last edge, and its first and last token.
    """
    roots, edges, sieve = trie
    hits, keys, spans = walks

    def queue(node: int, first: int, last: int, tail: int) -> int:
        key = node << 32 | steps[last] >> _SETTING_BITS
        slot, bits = _hash(key, last_slot)
        passes = bits & ~sieve[slot >> SIEVE_SHIFT] == 0
        keys[tail], spans[2 * tail], spans[2 * tail + 1] = key, first, last
        prefetch(edges, slot * passes)
        return passes

    walk = tail = count
    for at in range(count):
        code = steps[at] >> _SETTING_BITS & _BARRIER - 1
        hits[at] = roots[code] << _SETTING_BITS | steps[at] & _SETTING
        tail += queue(code, at, at + 1, tail)
    while walk < tail:
        slot, first = _find_edge(edges, last_slot, keys[walk]), spans[2 * walk]
        hits[walk] = edges[slot + VALUE] << _SETTING_BITS | steps[first] & _SETTING
        goes_on = queue(n_roots + (slot >> 1), first, spans[2 * walk + 1] + 1, tail)
        walk, tail = walk + 1, tail + (goes_on & (edges[slot] != 0))
    return tail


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
    words, flags, offsets = pointers(tokens)
    anchored, set_patterns, member_offsets, members = pointers(sets)
    steps, seen, hits, keys, spans = pointers(scratch)
    found, settings, found_offsets = pointers(output)
    n_texts, n_roots, last_slot = len(tokens[2]) - 1, len(trie[0]), trie[1].size - 2
    steps, room = shifted(steps, -offsets[0]), len(output[0])
    for at in range(offsets[0], offsets[n_texts]):
        code = int32(words[at] << 1 | flags[at] & NEGATED)
        code = code * (code < int32(n_roots)) | _BARRIER * (flags[at] & SENTENCE_START != 0)
        steps[at] = code << _SETTING_BITS | (CONCEDED_ONLY if flags[at] & CONCEDED else PLAIN)
    count = n_places = found_offsets[0] = steps[offsets[n_texts]] = int64(0)
    seen[0] = 1  # so that a node with no term is never listed
    for text in range(n_texts):
        first, start, end = count, offsets[text], offsets[text + 1]
        steps[end] |= _BARRIER << _SETTING_BITS
        if end - start > 2 * CLOSING_TOKENS:
            for at in range(end - CLOSING_TOKENS, end):
                steps[at] |= (steps[at] & PLAIN) * (CLOSING // PLAIN)
        while start < end:
            n_words, walks = WALKS if end - start > WALKS else end - start, (hits, keys, spans)
            n_hits = _walk(
                shifted(steps, start), n_words, pointers(trie), n_roots, last_slot, walks
            )
            if count + n_hits >= room or 0 < len(places) <= n_places + n_hits:
                return FULL
            for walk in range(n_hits):
                value = hits[walk] >> _SETTING_BITS
                before = seen[value]
                seen[value], found[count] = before | hits[walk] & _SETTING, value - 1
                count += before == 0
            for walk in range(n_hits if len(places) else 0):
                place = shifted(pointers(places), 3 * n_places)
                place[0] = (hits[walk] >> _SETTING_BITS) - 1
                place[1] = start + (walk if walk < n_words else spans[2 * walk])
                place[2] = start + (walk if walk < n_words else spans[2 * walk + 1])
                n_places += place[0] != NO_TERM
            start += n_words
        for at in range(first, count if len(sets[3]) else first):
            for candidate in range(anchored[found[at]], anchored[found[at] + 1]):
                setting, member = PLAIN, member_offsets[candidate]
                while setting and member < member_offsets[candidate + 1]:
                    own, member = seen[members[member] + 1], member + 1
                    setting = own if own < setting else setting
                if setting:
                    if count == room:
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

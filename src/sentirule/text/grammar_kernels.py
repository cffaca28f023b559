"""The scanner's second pass, which marks the scopes and constructions among a piece's tokens.

Few words can start either, and a sieve finds them. Each pattern has one of 64 lanes, which it
shares with a few others. A word's row of the sieve has a bit for each lane in which it may be the
anchor, the word before the anchor, or the word after it.
"""

from numpy import ndarray

from sentirule.compiled import Arrays, kernel, pointers, prefetch, shifted
from sentirule.text.construction_kernels import AS_AFTER, AS_ANCHOR, AS_BEFORE, try_patterns
from sentirule.text.scopes import mark_scopes, row_of

_AHEAD = 4  # places, for prefetching


@kernel
def mark_grammar(
    tokens: Arrays, grammar: Arrays, reach: int, scratch: Arrays, causes: ndarray
) -> None:
    """`causes`, unless it is empty, gets the number of the construction that changed each token.

    `scratch` has room for a place for each token and one more, and for the edges of a pattern.
    """
    all_words, all_flags, offsets = pointers(tokens)
    roles, sieve, candidates, patterns, steps, members = pointers(grammar)
    places, edges = pointers(scratch)
    n_texts, unlisted, parts = len(tokens[2]) - 1, len(grammar[0]) - 1, grammar[2].shape[2]
    sets = members, grammar[5].shape[1], unlisted
    count = open_lanes = 0
    before = -1
    # Every place is written and only some are kept, since no CPU could predict a branch here.
    for at in range(offsets[n_texts]):
        row = shifted(sieve, 3 * row_of(all_words[at], unlisted))
        count += open_lanes & row[AS_AFTER] != 0
        places[count] = at
        open_lanes, before = before & row[AS_ANCHOR], row[AS_BEFORE]
    count += open_lanes != 0
    places[count], number = offsets[n_texts], 0
    for row_number in range(n_texts):
        first, end, begun = offsets[row_number], offsets[row_number + 1], number
        while places[number] < end:
            number += 1
        text, own = (all_words, all_flags, first, end), shifted(places, begun)
        mark_scopes(text, own, number - begun, roles, unlisted, reach)
        for place in range(begun, number if parts else begun):
            soon = places[place + _AHEAD if place + _AHEAD < count - 1 else place]
            for column in range(3):
                word = all_words[soon + column - 1 if 0 < soon < offsets[n_texts] - 1 else soon]
                prefetch(candidates, (3 * row_of(word, unlisted) + column) * parts)
            tables = candidates, parts, patterns, steps
            try_patterns(text, places[place], tables, sets, edges, (pointers(causes), len(causes)))

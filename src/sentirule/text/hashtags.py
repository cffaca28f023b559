"""Where the words of a #RunTogetherTag part."""

from numba import int64, uint64

from sentirule.compiled import Pointer, subroutine
from sentirule.text.word_table import Table, find_word

_LONGEST_TAG = 48
_SHORTEST_UNKNOWN = 3
# A known word scores its squared length less this, so "bad" alone cannot split "badminton".
_WORD_COST, _UNKNOWN_COST = 9, 10
_UNREACHED = -(1 << 20)
_LOWER_CASE = 32


@subroutine
def find_cuts(
    tag: Pointer, room: int, table: Table, n_known: int, best: Pointer, spelling: Pointer
) -> uint64:
    """A bit for each byte of the tag that begins a word after the first.

    The text has `room` bytes left. Capitals decide if there are any inside the tag. Otherwise it is
    covered as well as can be with the first `n_known` words of the table.
    `best` and `spelling` are scratch.
    """
    length, cuts, one = 0, uint64(0), uint64(1)
    while length < min(room, _LONGEST_TAG) and 97 <= tag[length] | _LOWER_CASE <= 122:
        if length and tag[length - 1] & _LOWER_CASE and not tag[length] & _LOWER_CASE:
            cuts |= one << uint64(length)
        length += 1
    if cuts or (length < room and tag[length] >= 128):
        return cuts
    # best[stop] is the score of the best reading up to there, times 64, plus its last cut.
    best[0] = 0
    for stop in range(1, length + 1):
        best[stop] = _UNREACHED
        for start in range(stop):
            size = stop - start
            for at in range(size):
                spelling[at] = tag[start + at] | _LOWER_CASE
            known = 0 < find_word(table, spelling, size, size < 0) < n_known
            known &= size > 1 or start == 0  # as in "#ilovethis"
            if known or size >= _SHORTEST_UNKNOWN:
                score = (best[start] >> 6) + (size * size - _WORD_COST if known else -_UNKNOWN_COST)
                if score > best[stop] >> 6:
                    best[stop] = score << 6 | start
    cut = int64(best[length] & 63)
    while cut:
        cuts, cut = cuts | one << uint64(cut), int64(best[cut] & 63)
    return cuts

"""Finding the few places in a text where a scope or a construction may start.

Each pattern has one of 64 lanes, which it shares with a few others. A word's row of the sieve has a
bit for each lane in which it may be the anchor, the word before the anchor, or the word after it.
"""

from numba import int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import kernel

SIEVE_COLUMNS = AS_ANCHOR, AS_BEFORE, AS_AFTER = range(3)
OPEN_LANE = 63  # any neighbours will do


@kernel(forceinline=True)
def _row(sieve: ndarray, word: int) -> uint64:
    return min(uint64(uint32(word)), uint64(len(sieve) - 1))


@kernel(forceinline=True)
def find_places(words: ndarray, sieve: ndarray, places: ndarray) -> int:
    """List the places where some lane is open, and count them."""
    count = open_lanes = uint64(0)
    before = ~uint64(0)
    # Every place is written and only some are kept, since no CPU could predict a branch here.
    for at in range(uint64(len(words))):
        row = _row(sieve, words[at])
        count += uint64(open_lanes & sieve[row, AS_AFTER] != 0)
        places[count] = at
        open_lanes, before = before & sieve[row, AS_ANCHOR], sieve[row, AS_BEFORE]
    return int64(count + uint64(open_lanes != 0))

"""The scanner's fast path, which reads plain ASCII words 64 bytes at a time.

It queues a run of words before it looks any up, so their slots come from memory all at once.
"""

import numpy as np
from numba import int64, uint32, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from sentirule.compiled import Pointer, kernel, pointers, prefetch, shifted, subroutine
from sentirule.text import flags as fl
from sentirule.text.wide_reads import bytes_among, bytes_repeated, eight_bytes
from sentirule.text.word_table import KEY_BYTES, LAST_SLOT, PADDING, SLOT_WIDTH, Table, first_slot

QUEUE_COLUMNS = LOW, HIGH, SLOT, FLAGS, START, STOP = range(6)
QUEUE_WIDTH = len(QUEUE_COLUMNS)
FULL_QUEUE = 96  # words, and then up to 32 more from the last block
QUEUE_SIZE = (FULL_QUEUE + 32) * QUEUE_WIDTH
OVERREAD = 80  # bytes that must exist from where a block starts
LOWER_CASE = 32

# By length, the bits that turn letters into their key. A word too long for a key matches no slot.
_TO_KEY = np.vstack([PADDING | LOWER_CASE, *[PADDING[0]] * (64 - KEY_BYTES)]).view(np.int64)
_AHEAD = 1024  # bytes, for prefetching
_ONE = np.uint64(1)

# Each token's word, flags, first byte and end, and whether the last two are wanted.
Output = tuple[Pointer, Pointer, Pointer, Pointer, bool]


@kernel(forceinline=True)
def _below(place: int) -> uint64:
    return ~uint64(0) if place >= 64 else (_ONE << uint64(place)) - _ONE


@subroutine
def queue_plain_words(
    data: Pointer, at: int, limit: int, end: int, table: Table, queue: Pointer, pending: int
) -> tuple[int, int, int]:
    """Read on while words are ASCII, with plain marks between them, as most are.

    No block starts at or after `limit`. Returns where it stopped, the number of words queued, and
    the next token's flags.
    """
    slots, last_slot, to_key, count = table[0], table[3][LAST_SLOT], pointers(_TO_KEY), 0
    while at < limit and count < FULL_QUEUE:
        # Each of these has a bit for each of the block's bytes.
        block, following, within = shifted(data, at), shifted(data, at + 1), _below(end - at)
        prefetch(block, _AHEAD)
        letters = bytes_among(block, 97, 26, LOWER_CASE) & within
        sentence_ends = bytes_among(block, 46, 1, 0) | bytes_among(block, 10, 1, 0)  # . newline
        dashes = bytes_among(following, 45, 1, 0) | bytes_among(following, 32, 1, 0)
        dashes &= bytes_among(block, 45, 1, 0) & _below(end - at - 1)  # "--" and "- "
        clause_ends = bytes_among(block, 44, 1, 0) | bytes_among(block, 40, 2, 0)  # , ( )
        clause_ends |= sentence_ends | dashes
        gaps = bytes_among(block, 34, 1, 2) | bytes_among(block, 39, 9, 0)  # space " ' * + - /
        doubled = letters & bytes_repeated(block)
        involved = ~((letters | clause_ends | gaps) & within) | doubled & doubled >> _ONE
        # Adding a mark's bit carries it across the gap, to the start of the next word.
        clauses, sentences = ~letters + clause_ends, ~letters + sentence_ends
        reach = int64(trailing_zeros(involved))
        byte = block[reach]
        joins = (at + reach < end) & ((byte >= 128) | (byte == 38) | (uint32(byte - 48) < 10))
        firsts = letters & ~(letters << _ONE)
        stops = ~letters & letters << _ONE & _below(reach + 1 - joins)
        opening, stop = shifted(queue, count * QUEUE_WIDTH), 0
        while stops:
            first, stop = int64(trailing_zeros(firsts)), int64(trailing_zeros(stops))
            firsts, stops = firsts & firsts - _ONE, stops & stops - _ONE
            head, bits = eight_bytes(block, first), shifted(to_key, 2 * (stop - first))
            low, high = head | bits[0], int64(uint32(eight_bytes(block, first + 8) | bits[1]))
            slot = first_slot(low, high, last_slot)
            prefetch(slots, slot)
            row = shifted(queue, count * QUEUE_WIDTH)
            row[LOW], row[HIGH], row[SLOT], row[START], row[STOP] = (
                low,
                high,
                slot,
                at + first,
                at + stop,
            )
            row[FLAGS] = (
                (int64(clauses >> first) & 1) * fl.CLAUSE_START
                + (int64(sentences >> first) & 1) * fl.SENTENCE_START
                + (~head >> 5 & 1) * fl.CAPITALISED
            )
            count += 1
        if stop:
            opening[FLAGS], pending = opening[FLAGS] | pending, 0
        onward = int64(trailing_zeros((letters | involved) & ~_below(stop)))
        gap = _below(onward) & ~_below(stop)
        pending |= (clause_ends & gap != 0) * fl.CLAUSE_START
        pending |= (sentence_ends & gap != 0) * fl.SENTENCE_START
        at += onward
        if involved or not onward:
            break
    return at, count, pending


@subroutine
def take_plain_words(
    queue: Pointer,
    most: int,
    table: Table,
    add: bool,
    follows: Pointer,
    rewritable: int,
    tokens: Output,
    count: int,
) -> tuple[int, int]:
    """Turn queued words into tokens, up to one that is long, is to be added or may be rewritten.

    Returns the number of words taken, and the id of the one that stopped it, or 0.
    """
    words, flags, starts, ends, spans = tokens
    slots, last_slot = table[0], table[3][LAST_SLOT]
    previous, at = int64(words[count - 1 if count else 0]), count
    while at < count + most:
        low, high, slot = queue[LOW], queue[HIGH], queue[SLOT]
        # One test for a hit and for an empty slot, since no CPU can predict which comes.
        while min(
            uint64(slots[slot] ^ low | uint32(slots[slot + 1] ^ high)),
            uint64(slots[slot + 1] >> 32),
        ):
            slot = slot + SLOT_WIDTH & last_slot
        word = slots[slot + 1] >> 32
        if (add or low == -1) and not word:
            return at - count, 0
        if follows[word if word < rewritable else rewritable] >> (previous & 63) & 1:
            return at - count, word
        words[at], flags[at], previous = word, queue[FLAGS], word
        if spans:
            starts[at], ends[at] = queue[START], queue[STOP]
        at, queue = at + 1, shifted(queue, QUEUE_WIDTH)
    return most, 0

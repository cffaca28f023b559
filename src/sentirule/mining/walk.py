"""The compiled depth-first walk over frequent itemsets.

A node of the walk is an itemset and the rows that hold it. While few rows share any two items, the
rows are a list of places in `flat`, and reading on from each place counts every extension at once.
As soon as bitsets would be cheaper, the node's children become bitsets over just its rows, and
everything below is AND and popcount. Rows are grouped by class, so each class is a range of either.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from sentirule.compiled import kernel, prefetch

# Columns of a node on the stack. Its rows are arena[START:STOP]; its class counts start at COUNTS.
# FIRST is where its siblings start on the stack if it is a bitset, and LISTED otherwise.
DEPTH, ITEM, START, STOP, FIRST, COUNTS = range(6)
LISTED = -1
END_OF_ROW = -1


@intrinsic
def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def count_items(
    items: np.ndarray,
    offsets: np.ndarray,
    classes: np.ndarray,
    last_row: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count the rows of each class that hold each item."""
    for row in range(len(classes)):
        for item in items[offsets[row] : offsets[row + 1]]:
            counts[item, classes[row]] += last_row[item] != row
            last_row[item] = row


@kernel
def index_rows(
    items: np.ndarray,
    offsets: np.ndarray,
    row_order: np.ndarray,
    ranks: np.ndarray,
    starts: np.ndarray,
    cursors: np.ndarray,
    places: np.ndarray,
    flat: np.ndarray,
    row_ends: np.ndarray,
) -> None:
    """Write each row's frequent items to `flat`, rarest first, and list the place after each one.

    The places of the item of rank r are places[starts[r]:starts[r + 1]]. On return, `row_ends`
    holds the place of each row's END_OF_ROW.
    """
    size = 0
    for row in range(len(row_order)):
        row_ends[row] = size
        for item in items[offsets[row_order[row]] : offsets[row_order[row] + 1]]:
            rank = ranks[item]
            if rank >= 0 and (cursors[rank] == starts[rank] or places[cursors[rank] - 1] != row):
                places[cursors[rank]] = row
                cursors[rank] += 1
                size += 1
        flat[size] = END_OF_ROW
        size += 1
    for rank in range(len(cursors) - 1, -1, -1):
        for index in range(starts[rank], starts[rank + 1]):
            row = places[index]
            flat[row_ends[row]] = rank
            row_ends[row] += 1
            places[index] = row_ends[row]


@kernel
def _tally(
    places: np.ndarray, flat: np.ndarray, tally: np.ndarray, touched: np.ndarray, distinct: int
) -> tuple[int, int]:
    """Count the items that follow `places`. Returns the length of `touched`, and the items read."""
    read = 0
    for row in range(len(places)):
        prefetch(flat, places[min(row + 8, len(places) - 1)])
        place = places[row]
        at = np.uint64(place)  # an unsigned index is not checked for wrapping around
        while flat[at] != END_OF_ROW:
            item = np.uint32(flat[at])
            touched[np.uint64(distinct)] = item
            distinct += tally[item] == 0
            tally[item] += 1
            at += np.uint64(1)
        read += np.int64(at) - place
    return distinct, read


@kernel
def _deliver(
    places: np.ndarray, flat: np.ndarray, slots: np.ndarray, arena: np.ndarray, first_word: int
) -> None:
    """Add each row to the items in it that have a slot: as a bit, or as a place if LISTED."""
    for row in range(len(places)):
        word, bit, at = first_word + (row >> 6), 1 << (row & 63), np.uint64(places[row])
        while flat[at] != END_OF_ROW:
            item = np.uint32(flat[at])
            at += np.uint64(1)
            slot = slots[item]
            if first_word != LISTED:
                arena[np.uint64(slot + word)] |= bit * (slot != 0)  # cheaper than a wrong guess
            elif slot:
                arena[np.uint64(slot)] = np.int64(at)
                slots[item] = slot + 1


@kernel
def _list_children(
    stack: np.ndarray,
    top: int,
    arena: np.ndarray,
    flat: np.ndarray,
    min_counts: np.ndarray,
    word_starts: np.ndarray,
    tallies: np.ndarray,
    touched: np.ndarray,
    slots: np.ndarray,
    need_rows: bool,
) -> int:
    """Replace a listed node with its frequent extensions, and return the new top.

    If the arena is too small, leave the node and return minus the size that it needs.
    """
    depth, start, free = stack[top, DEPTH], stack[top, START], stack[top, STOP]
    n_classes, rows = len(min_counts), free - start
    distinct, read, hits, end = np.int64(0), 0, 0, top + 1
    for label in range(n_classes):
        count = stack[top, COUNTS + label]
        distinct, more = _tally(arena[start:][:count], flat, tallies[label], touched, distinct)
        word_starts[label + 1] = word_starts[label] + (count + 63) // 64
        read += more
        start += count
    for item in touched[:distinct]:
        if n_classes == 1 and tallies[0, np.uint32(item)] < min_counts[0]:
            tallies[0, np.uint32(item)] = 0
            continue
        frequent, total = False, 0
        for label in range(n_classes):
            frequent |= tallies[label, item] >= min_counts[label]
            stack[end, COUNTS + label] = tallies[label, item]
            total += tallies[label, item]
            tallies[label, item] = 0
        if frequent:
            stack[end, ITEM], stack[end, STOP] = item, total
            hits += total
            end += 1

    # Bitsets try every pair of children; lists read each child's rows again.
    children, words = end - top - 1, word_starts[n_classes]
    as_bits = float(children) * children * (words + 8 * n_classes) < 8.0 * hits * read / rows
    as_bits |= children == 1  # an only child has no siblings to try, and so needs no rows
    need_rows &= children > 1
    needed = free + (children * words if as_bits else hits) * need_rows
    if needed > len(arena):
        return -needed
    if need_rows and as_bits:
        _sort_rarest_last(stack[top + 1 : end])
    for child in range(top + 1, end):
        size = (words if as_bits else stack[child, STOP]) * need_rows
        stack[child, DEPTH], stack[child, FIRST] = depth + 1, top if as_bits else LISTED
        stack[child, START], stack[child, STOP] = free, free + size
        slots[stack[child, ITEM]] = free
        for word in range(free, free + size * as_bits):
            arena[word] = 0
        free += size
    start = stack[top, START]
    for label in range(n_classes if need_rows else 0):
        count = stack[top, COUNTS + label]
        _deliver(
            arena[start:][:count], flat, slots, arena, word_starts[label] if as_bits else LISTED
        )
        start += count
    for child in range(top + 1, end):
        slots[stack[child, ITEM]] = 0
        for column in range(stack.shape[1]):
            stack[child - 1, column] = stack[child, column]
    return end - 1


@kernel
def _sort_rarest_last(nodes: np.ndarray) -> None:
    """Sort by the count held in STOP. Taking the rarest first keeps the subtrees small."""
    for unsorted in range(1, len(nodes)):
        node = unsorted
        while node and nodes[node - 1, STOP] < nodes[node, STOP]:
            above, below = nodes[node], nodes[node - 1]
            for column in range(nodes.shape[1]):
                above[column], below[column] = below[column], above[column]
            node -= 1


@kernel
def _intersect_children(
    stack: np.ndarray, top: int, arena: np.ndarray, min_counts: np.ndarray, word_starts: np.ndarray
) -> int:
    """Replace a bitset node with its frequent intersections with its siblings; return the top."""
    depth, own, free, end = stack[top, DEPTH], stack[top, START], stack[top, STOP], top
    words = free - own
    for sibling in range(stack[top, FIRST], top):
        other, frequent = stack[sibling, START], False
        for label in range(len(min_counts)):
            low, high, count = word_starts[label], word_starts[label + 1], 0
            left, right = arena[own + low : own + high], arena[other + low : other + high]
            both = arena[free + low : free + high]
            for word in range(high - low):
                common = left[word] & right[word]
                both[word] = common
                count += _popcount(common)
            stack[end, COUNTS + label] = count
            frequent |= count >= min_counts[label]
        if frequent:
            stack[end, DEPTH], stack[end, ITEM] = depth + 1, stack[sibling, ITEM]
            stack[end, START], stack[end, STOP], stack[end, FIRST] = free, free + words, top
            free += words
            end += 1
    return end


@kernel
def walk(
    stack: np.ndarray,
    top: int,
    arena: np.ndarray,
    flat: np.ndarray,
    min_counts: np.ndarray,
    max_length: int,
    word_starts: np.ndarray,
    tallies: np.ndarray,
    touched: np.ndarray,
    slots: np.ndarray,
    found: np.ndarray,
) -> tuple[int, int, int]:
    """Pop nodes into `found` as (length, last item, class counts) until an array is full.

    Returns the top of the stack, the rows written and the arena size wanted. Call again to go on.
    """
    written = 0
    while top and written < len(found) and top + len(slots) + 2 <= len(stack):
        node = top - 1
        depth, first = stack[node, DEPTH], stack[node, FIRST]
        found[written, 0], found[written, 1] = depth, stack[node, ITEM]
        for label in range(len(min_counts)):
            found[written, 2 + label] = stack[node, COUNTS + label]
        if depth == max_length or first == node:
            top = node
        elif first == LISTED:
            deeper = depth + 1 < max_length
            end = _list_children(
                stack, node, arena, flat, min_counts, word_starts, tallies, touched, slots, deeper
            )
            if end < 0:
                return top, written, -end
            top = end
        else:
            needed = stack[node, STOP] + (node - first) * word_starts[-1]
            if needed > len(arena):
                return top, written, needed
            top = _intersect_children(stack, node, arena, min_counts, word_starts)
        written += 1
    return top, written, 0


@kernel
def spell_out(found: np.ndarray, ids: np.ndarray, latest: np.ndarray, items: np.ndarray) -> None:
    """Write every itemset of a walk in full, as ascending ids: its parent's, and one more."""
    end = 0
    for node in range(len(found)):
        length, item = found[node, 0], ids[found[node, 1]]
        parent, own = items[latest[length - 1] :], items[end:]
        for index in range(length - 1):
            own[index], item = min(parent[index], item), max(parent[index], item)
        own[length - 1] = item
        latest[length] = end
        end += length

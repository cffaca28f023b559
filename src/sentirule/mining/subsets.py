"""Links from each itemset to its subsets, for measures that compare a rule with shorter ones."""

from collections.abc import Iterator

import numpy as np

from sentirule.mining.search import Itemsets


def levels(found: Itemsets) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each length from 1: the sets of that length, and where their subsets are.

    Yields `sets`, indexes into `found`, and `subsets`, where subsets[i, j] is the position in the
    previous level of sets[i] without its j-th item. Every subset of a set must be in `found`.
    """
    lengths, base = np.diff(found.offsets), int(found.items.max(initial=0)) + 1
    longer = np.arange(len(lengths))
    # A set's key is the position of the set without its last item, and that item.
    prefixes = np.zeros(len(longer), np.int64)
    keys, subsets = np.zeros(1, np.int64), np.zeros((1, 0), np.int64)
    for length in range(1, lengths.max(initial=0) + 1):
        partial = prefixes * base + found.items[found.offsets[longer] + length - 1]
        complete = lengths[longer] == length
        order = np.argsort(partial[complete])
        shorter_keys, keys = keys, partial[complete][order]
        parents, last = np.divmod(keys, base)
        others = np.searchsorted(shorter_keys, subsets[parents] * base + last[:, None])
        subsets = np.column_stack([others, parents])
        yield longer[complete][order], subsets
        longer, prefixes = longer[~complete], np.searchsorted(keys, partial[~complete])

"""Frequent itemsets on plain arrays: exact thresholds, the threads and the budget."""

import math
from collections.abc import Iterator
from itertools import count, pairwise
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from sentirule.errors import InputError
from sentirule.mining import walk
from sentirule.threads import map_threads

MAX_ITEMSETS = 5_000_000

_TASKS = 32
_PLACES_PER_TASK = 4096
_CHUNK = 1 << 14  # itemsets found between two looks at the budget


class Baskets(NamedTuple):
    """Row i holds the ids items[offsets[i]:offsets[i + 1]], each from 0 to n_items - 1."""

    items: np.ndarray
    offsets: np.ndarray
    n_items: int


class Itemsets(NamedTuple):
    """Set i is items[offsets[i]:offsets[i + 1]], ascending; counts[i] is by class."""

    items: np.ndarray
    offsets: np.ndarray
    counts: np.ndarray


def min_counts(min_support: float, class_sizes: np.ndarray) -> np.ndarray:
    """The fewest rows of each class whose share reaches `min_support`."""
    if not (isinstance(min_support, Real) and 0 < float(min_support) <= 1):
        raise InputError(
            f"min_support is a share of the rows, above 0 and at most 1, not {min_support!r}. "
            "For 5%, give 0.05."
        )
    sizes = np.maximum(class_sizes, 1)
    # 0.28 * 25 rounds up past 7, but 7 / 25 is 0.28 exactly: let the division decide.
    nearest = np.rint(min_support * sizes).astype(np.int64)
    return nearest + (nearest / sizes < float(str(min_support)))


def check_length(max_length: int | None) -> None:
    if max_length is not None and not (isinstance(max_length, Integral) and max_length >= 1):
        raise InputError(f"max_length must be 1 or more, and whole, not {max_length!r}.")


def find_itemsets(
    rows: Baskets,
    min_support: float,
    classes: np.ndarray | None = None,
    *,
    n_classes: int = 1,
    max_length: int | None = None,
    max_itemsets: int = MAX_ITEMSETS,
) -> Itemsets:
    """Every itemset that reaches `min_support` within some class, with its count in each class.

    `classes` numbers each row's class from 0. Rows may repeat an item, in any order.
    """
    check_length(max_length)
    search = _Search(rows, classes, n_classes, max_length, max_itemsets)
    found = search.run(min_support)
    if found is None:
        raise InputError(
            f"min_support={min_support:g} gives more than {max_itemsets:,} itemsets. "
            + _remedy(search, min_support)
        )
    return _spell_out(*found, search.n_classes)


def _round_supports() -> Iterator[float]:
    yield from (1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4)
    for exponent in count(-2, -1):
        yield from (float(f"{digits}e{exponent}") for digits in (30, 20, 15, 10, 7, 5, 4))


def _remedy(search: "_Search", refused: float) -> str:
    """Come down from the top, where searches are cheap, until one is over the budget."""
    advice = "No support is high enough, because the rows share too many items: lower max_length."
    for support in _round_supports():
        if support <= refused or (found := search.run(support)) is None:
            break
        size = sum(len(part) for part in found[0])
        advice = f"Use min_support={support:g}, which gives {size:,}, or lower max_length."
        if size > search.budget / 4:
            break
    return advice


class _Search:
    def __init__(
        self,
        rows: Baskets,
        classes: np.ndarray | None,
        n_classes: int,
        max_length: int | None,
        budget: int,
    ) -> None:
        self.items = np.require(rows.items, np.int32, ["C", "W"])
        self.offsets = np.require(rows.offsets, np.int64, ["C", "W"])
        if classes is None:
            classes = np.zeros(len(self.offsets) - 1, np.int64)
        classes = np.require(classes, np.int64, ["C", "W"])
        self.class_sizes = np.bincount(classes, minlength=n_classes)
        self.n_classes, self.budget = len(self.class_sizes), budget
        self.row_order = np.argsort(classes, kind="stable")
        # All subsets of a frequent set are frequent, so one set this long is over the budget.
        self.too_long = (int(budget) + 1).bit_length()
        self.max_length = int(min(max_length or math.inf, self.too_long))
        self.item_counts = np.zeros((rows.n_items, self.n_classes), np.int64)
        last_row = np.full(rows.n_items, -1)
        walk.count_items(self.items, self.offsets, classes, last_row, self.item_counts)

    def run(self, min_support: float) -> tuple[list[np.ndarray], np.ndarray] | None:
        """Each task's walk and the id of each rank, or None if that is over the budget."""
        least = min_counts(min_support, self.class_sizes)
        totals = self.item_counts.sum(axis=1)
        ids = np.flatnonzero((self.item_counts >= least).any(axis=1))
        ids = ids[np.argsort(-totals[ids], kind="stable")].astype(np.int32)
        ranks = np.full(len(totals), -1, np.int32)
        ranks[ids] = np.arange(len(ids))
        starts = np.concatenate([[0], np.cumsum(totals[ids])])
        places = np.empty(starts[-1], np.int64)
        flat = np.empty(len(places) + len(self.row_order), np.int32)
        cursors, row_ends = starts[:-1].copy(), np.empty_like(self.row_order)
        walk.index_rows(
            self.items, self.offsets, self.row_order, ranks, starts, cursors, places, flat, row_ends
        )

        roots = np.empty((len(ids), walk.COUNTS + self.n_classes), np.int64)
        roots[:, walk.DEPTH], roots[:, walk.FIRST] = 1, walk.LISTED
        roots[:, walk.ITEM], roots[:, walk.COUNTS :] = np.arange(len(ids)), self.item_counts[ids]
        roots[:, walk.START], roots[:, walk.STOP] = starts[:-1], starts[1:]
        cuts = np.linspace(0, len(places), min(_TASKS, len(places) // _PLACES_PER_TASK + 1) + 1)
        tasks = list(pairwise(np.unique(np.searchsorted(starts, cuts))))[::-1]
        sizes: list[float] = []  # shared, so that every task stops once the budget is spent

        def run_task(task: tuple[int, int]) -> np.ndarray:
            low, high = task
            stack = roots[low:high].copy()
            stack[:, [walk.START, walk.STOP]] -= starts[low]
            return self._walk(stack, places[starts[low] : starts[high]], flat, least, high, sizes)

        parts = map_threads(run_task, tasks)
        return (parts, ids) if sum(sizes) <= self.budget else None

    def _walk(
        self,
        stack: np.ndarray,
        arena: np.ndarray,
        flat: np.ndarray,
        least: np.ndarray,
        n_ranks: int,
        sizes: list[float],
    ) -> np.ndarray:
        scratch = (
            np.zeros(self.n_classes + 1, np.int64),
            np.zeros((self.n_classes, n_ranks), np.int32),
            np.empty(self.n_classes * n_ranks + 1, np.int32),
            np.zeros(n_ranks, np.int64),
        )
        top, wanted = len(stack), len(arena) + 1
        chunks = [np.empty((0, 2 + self.n_classes), np.int32)]
        while top and sum(sizes) <= self.budget:
            stack, arena = _with_room(stack, top + n_ranks + 2), _with_room(arena, wanted)
            found = np.empty((_CHUNK, 2 + self.n_classes), np.int32)
            top, written, wanted = walk.walk(
                stack, top, arena, flat, least, self.max_length, *scratch, found
            )
            chunks.append(found[:written])
            sizes.append(math.inf if self.too_long in found[:written, 0] else written)
        return np.concatenate(chunks)


def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    larger = np.empty((2 * size, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def _spell_out(parts: list[np.ndarray], ids: np.ndarray, n_classes: int) -> Itemsets:
    bounds = np.cumsum([0, *map(len, parts)])
    offsets = np.zeros(bounds[-1] + 1, np.int64)
    counts = np.empty((bounds[-1], n_classes), np.int64)
    for part, (low, high) in zip(parts, pairwise(bounds), strict=True):
        offsets[low + 1 : high + 1], counts[low:high] = part[:, 0], part[:, 2:]
    longest = offsets.max()
    items = np.empty(np.cumsum(offsets, out=offsets)[-1], np.int32)

    def spell(task: int) -> None:
        latest = np.zeros(longest + 1, np.int64)
        walk.spell_out(parts[task], ids, latest, items[offsets[bounds[task]] :])

    map_threads(spell, range(len(parts)))
    return Itemsets(items, offsets, counts)

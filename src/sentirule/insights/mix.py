"""How much of a change happened within groups, and how much came from their mix."""

from dataclasses import dataclass

import numpy as np

from sentirule.insights.costs import MIN_GROUP

NEW, GONE, OLD = "new", "gone", "old"
_LEAST_BEFORE = 3  # reviews that show a group's earlier level
_MAIN_PART = 0.45
_MORE_THAN_ITS_SHARE = 1.4
_NEWCOMER = 3  # times its earlier share of the reviews


@dataclass(frozen=True)
class Split:
    """`within` and `mix` add up to the change. `group` is the one that it came with, if any."""

    within: float | None = None
    mix: float | None = None
    group: int | None = None
    role: str | None = None


def split_change(
    values: np.ndarray, groups: np.ndarray, before: np.ndarray, after: np.ndarray
) -> Split:
    """Compare the mean of `values` over two masks of reviews (Kitagawa's decomposition).

    The part within groups is how far each group's later reviews differ from its own earlier ones.
    The rest is the mix, which includes all that a new group brings.
    """
    size = groups.max() + 1
    counts = np.array([np.bincount(groups[side], minlength=size) for side in (before, after)])
    sums = np.array([np.bincount(groups[side], values[side], size) for side in (before, after)])
    tiny = counts.sum(axis=0) < MIN_GROUP
    if np.count_nonzero(~tiny) < 2 or counts[1, tiny].sum() > counts[1].sum() / 2:
        return Split()
    shares, means = counts / counts.sum(axis=1, keepdims=True), sums / np.maximum(counts, 1)
    earlier, later = (shares * means).sum(axis=1)
    change, known = later - earlier, counts[0] >= _LEAST_BEFORE
    own = shares[1] * (means[1] - means[0]) * known
    within = float(own.sum())
    new, gone = shares[1] > _NEWCOMER * shares[0], shares[0] > _NEWCOMER * shares[1]
    # A group that arrives or leaves is blamed only for what the others' own changes leave over.
    mostly_mix = abs(change - within) >= _MAIN_PART * abs(change)
    for role, parts, eligible in (
        (NEW, shares[1] * (means[1] - earlier), new & mostly_mix),
        (OLD, own, new | (own / change >= _MORE_THAN_ITS_SHARE * shares[1])),
        (GONE, shares[0] * (later - means[0]), gone & mostly_mix),
    ):
        parts = parts / change * (eligible & ~tiny)
        if parts.max() >= _MAIN_PART:
            return Split(within, change - within, int(parts.argmax()), role)
    return Split(within, change - within)

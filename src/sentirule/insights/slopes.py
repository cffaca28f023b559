"""Whether the steps that were found in a history are really one gradual rise or fall."""

import math

import numpy as np

from sentirule.insights.changes import Change, History, split_days

_LEAST_PERIODS = 6
_MOST_STARTS = 40
# In squared standard errors: by how much a slope must fit better than one step, and what each
# further step must add to earn its place.
_MARGIN, _PRICE_OF_A_STEP = 4.0, 7.0
_END_PART = 4  # a slope is measured between its first and last quarter


def as_slope(history: History, changes: list[Change]) -> list[Change]:
    """The changes, with their steps replaced by a slope to the present if that fits better."""
    episodes = [change for change in changes if change.last is not None]
    stages, ordinary = split_days(history.days, changes)
    history, stages = history.take(ordinary), stages[ordinary]
    periods, n_steps = np.unique(history.periods), len(changes) - len(episodes)
    if not n_steps or len(periods) < _LEAST_PERIODS:
        return changes
    counts, mean = history.tally.sum(axis=1), history.mean(slice(None))
    excess = history.tally @ history.levels - mean * counts
    variance = history.tally.sum(axis=0) @ (history.levels - mean) ** 2 / counts.sum()
    by_steps = (np.bincount(stages, excess) ** 2 / np.bincount(stages, counts).clip(1)).sum()

    # Time goes by period, as in the chart, where a long history's early years are one point each.
    n_starts = len(periods) - _LEAST_PERIODS + 1
    starts = np.arange(0, n_starts, math.ceil(n_starts / _MOST_STARTS))
    elapsed = np.maximum(periods.searchsorted(history.periods) - starts[:, None], 0.0)
    elapsed -= (elapsed @ counts / counts.sum())[:, None]
    by_slope = (elapsed @ excess) ** 2 / (elapsed**2 @ counts)
    if by_slope.max() - by_steps <= variance * (_MARGIN - _PRICE_OF_A_STEP * (n_steps - 1)):
        return changes
    sloping = periods[starts[by_slope.argmax()] :].tolist()
    part = math.ceil(len(sloping) / _END_PART)
    slope = Change(sloping[0], middle=(sloping[part], sloping[-part]))
    return sorted([*episodes, slope], key=lambda change: change.first)

"""Where one measure changes over time: lasting steps, and episodes that have ended."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr, logsumexp

LEAST_REVIEWS = 50
_LEAST_IN_WINDOW = 5
_MOST_CHANGES = 5
_MOST_EDGES = 40  # of periods that an episode is first tried between
_BURST_DAYS = (1, 2, 3, 7)
_MONTHLY_GAP = 28  # days; such dates name only the month
# How the allowance for false alarms is shared among the kinds of window.
_STEP_SHARE, _EPISODE_SHARE, _BURST_SHARE = 0.6, 0.25, 0.15
_CLEAR_Z = 2.3
# An episode with more of the reviews and more periods than this reads better as two steps.
_LONG_SHARE, _LONG_PERIODS = 0.45, 3
_TILTS = np.sinh(np.linspace(-3.5, 3.5, 141))


@dataclass(frozen=True)
class History:
    """A measure on each day that has reviews.

    Attributes:
        days: Day numbers, ascending.
        periods: The first day of each day's period.
        tally: For each day, how many reviews have each of the `levels`.
        levels: The values that a review can have, ascending: 0 and 1, or ratings.
        alarming: 1 if a sudden rise is what people would want to hear of, and -1 if a fall.
    """

    days: np.ndarray
    periods: np.ndarray
    tally: np.ndarray
    levels: np.ndarray
    alarming: int

    def take(self, which: np.ndarray) -> "History":
        return replace(
            self, days=self.days[which], periods=self.periods[which], tally=self.tally[which]
        )

    def mean(self, which: np.ndarray | slice) -> float:
        counts = self.tally[which].sum(axis=0)
        return float(counts @ self.levels / counts.sum()) if counts.any() else np.nan

    @cached_property
    def running(self) -> tuple[np.ndarray, np.ndarray]:
        """The number of reviews before each day, and the sum of their values."""
        counts, sums = self.tally.sum(axis=1), self.tally @ self.levels
        return np.append(0, counts.cumsum()), np.append(0, sums.cumsum())

    @cached_property
    def _surprise(self) -> tuple[np.ndarray, np.ndarray]:
        """Means, and for each the signed root of twice its log-likelihood ratio in one review.

        A normal curve would be far too sure of a few reviews with a rare topic or rating.
        """
        counts = self.tally.sum(axis=0)
        levels, shares = self.levels[counts > 0], counts[counts > 0] / counts.sum()
        tilts = _TILTS / np.ptp(levels)
        weights = np.log(shares) + tilts[:, None] * levels
        totals = logsumexp(weights, axis=1)
        means = np.exp(weights - totals[:, None]) @ levels
        return means, np.sign(tilts) * np.sqrt(2 * np.maximum(tilts * means - totals, 0))

    def contrast(self, firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The z of each window of days against all other days, or 0 if either side is tiny."""
        counts, sums = self.running
        inside, total = counts[stops] - counts[firsts], sums[stops] - sums[firsts]
        if np.count_nonzero(self.tally.any(axis=0)) < 2:
            return np.zeros(len(inside))
        outside, mean = counts[-1] - inside, sums[-1] / counts[-1]
        excess = total - inside * mean
        half_step = np.ptp(self.levels) / (len(self.levels) - 1) / 2  # sums move in whole steps
        excess = np.sign(excess) * np.maximum(np.abs(excess) - half_step, 0)
        squares = inside * np.interp(mean + excess / np.maximum(inside, 1), *self._surprise) ** 2
        squares += outside * np.interp(mean - excess / np.maximum(outside, 1), *self._surprise) ** 2
        return (
            np.sign(excess) * np.sqrt(squares) * (np.minimum(inside, outside) >= _LEAST_IN_WINDOW)
        )


@dataclass(frozen=True)
class Change:
    """A step to a new level on the day `first` or, with a `last` day, an episode that ended.

    A gradual change has a `middle`: its first day, and the day after its last. What lies before the
    middle is compared with what lies after it.
    """

    first: int
    last: int | None = None
    middle: tuple[int, int] | None = None


@dataclass(frozen=True)
class _Window:
    log_p: float
    first: int
    stop: int
    sign: int
    by_day: bool = False


def strongest_change(history: History) -> tuple[float, list[Change]]:
    """The p-value of the most striking stretch of days, allowing for all that were tried."""
    if history.tally.sum() < LEAST_REVIEWS or len(history.days) < 2:
        return np.nan, []
    edges = np.flatnonzero(np.diff(history.periods)) + 1
    windows = [_best_step(history, edges), _best_episode(history, edges), _best_burst(history)]
    best = min(filter(None, windows), key=lambda window: window.log_p, default=None)
    if best is None:
        return np.nan, []
    return float(np.exp(min(best.log_p, 0))), _read_window(history, best)


def further_changes(history: History, found: list[Change], most_p: float) -> list[Change]:
    """The changes found, and those that show once they are allowed for, in order of time."""
    found = list(found)
    while len(found) < _MOST_CHANGES:
        stages, ordinary = split_days(history.days, found)
        tests = [
            strongest_change(history.take(ordinary & (stages == n))) for n in np.unique(stages)
        ]
        passed = [test for test in tests if test[0] * len(tests) <= most_p]
        if not passed:
            break
        found += passed[-1][1]  # the latest, since only so many are told
    return sorted(found, key=lambda change: change.first)


def split_days(days: np.ndarray, changes: list[Change]) -> tuple[np.ndarray, np.ndarray]:
    """For each day, how many steps precede it, and whether it is outside every episode."""
    stages, ordinary = np.zeros(len(days), int), np.ones(len(days), bool)
    for change in changes:
        if change.last is None:
            stages += days >= change.first
        else:
            ordinary &= (days < change.first) | (days > change.last)
    return stages, ordinary


def _best(
    z: np.ndarray, firsts: np.ndarray, stops: np.ndarray, tries: float, by_day: bool = False
) -> _Window:
    at = np.abs(z).argmax()
    log_p = log_ndtr(-abs(z[at])) + np.log(tries)
    return _Window(log_p, firsts[at], stops[at], 1 if z[at] >= 0 else -1, by_day)


def _best_step(history: History, edges: np.ndarray) -> _Window | None:
    if not len(edges):
        return None
    stops = np.full(len(edges), len(history.days))
    # Neighbouring steps give nearly the same test. Worsley's bound puts many at about this few.
    tries = 2 * min(len(edges), 5 * len(edges) ** 0.5)
    return _best(history.contrast(edges, stops), edges, stops, tries / _STEP_SHARE)


def _best_episode(history: History, edges: np.ndarray) -> _Window | None:
    if len(edges) < 2:
        return None
    tried = edges[np.linspace(0, len(edges) - 1, min(len(edges), _MOST_EDGES)).round().astype(int)]
    firsts, stops = (tried[side] for side in np.triu_indices(len(tried), 1))
    best = _best(history.contrast(firsts, stops), firsts, stops, 2 * len(firsts) / _EPISODE_SHARE)
    return _sharpened(history, best, edges) if len(tried) < len(edges) else best


def _best_burst(history: History) -> _Window | None:
    """A few days, such as an outage, that a month's figure would blur."""
    days, size = history.days, len(history.days) + 1
    if np.median(np.diff(days)) >= _MONTHLY_GAP:
        return None
    stops = days.searchsorted(days + np.array(_BURST_DAYS)[:, None])
    firsts, stops = np.divmod(np.unique(np.arange(len(days)) * size + stops), size)
    counts = history.running[0]
    tries = np.count_nonzero(counts[stops] - counts[firsts] >= _LEAST_IN_WINDOW)
    z = history.contrast(firsts, stops)
    z *= z * history.alarming > 0
    if not z.any():
        return None
    best = _best(z, firsts, stops, tries / _BURST_SHARE, by_day=True)
    reach = _BURST_DAYS[-1]
    near = np.arange(max(best.first - 2 * reach, 0), min(best.stop + 2 * reach, len(days)) + 1)
    return _sharpened(history, best, near)


def _sharpened(history: History, window: _Window, edges: np.ndarray) -> _Window:
    """The window with each end moved to the best of these edges. Its p-value stays."""
    firsts = edges[edges < window.stop]
    first = firsts[(window.sign * history.contrast(firsts, np.array([window.stop]))).argmax()]
    stops = edges[edges > first]
    stop = stops[(window.sign * history.contrast(np.array([first]), stops)).argmax()]
    return replace(window, first=first, stop=stop)


def _read_window(history: History, window: _Window) -> list[Change]:
    """What a person would make of a striking window, given the days on either side of it."""
    first, stop, sign, end = window.first, window.stop, window.sign, len(history.days)
    starts = history.days if window.by_day else history.periods
    onset = Change(int(starts[first]))
    if stop == end:
        return [onset]
    ending = Change(int(starts[stop]))
    episode = Change(
        onset.first, int(history.days[stop - 1]) if window.by_day else ending.first - 1
    )
    if not first:
        return [episode]
    before, inside, after = (
        sign * history.mean(slice(*ends)) for ends in ((0, first), (first, stop), (stop, end))
    )

    def stands_out(low: int, high: int) -> bool:
        part = history.take(np.arange(low, high))
        z = part.contrast(np.array([first - low]), np.array([stop - low]))
        return bool(sign * z[0] > _CLEAR_Z)

    if not stands_out(first, end) or after - before > (inside - before) / 2:
        return [onset]
    if not stands_out(0, stop) or before - after > (inside - after) / 2:
        return [episode if window.by_day else ending]
    is_large = history.tally[first:stop].sum() > _LONG_SHARE * history.tally.sum()
    is_long = len(np.unique(history.periods[first:stop])) > _LONG_PERIODS
    return [onset, ending] if is_large and is_long else [episode]

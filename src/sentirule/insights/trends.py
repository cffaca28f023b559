"""Periods, and which topics rise or fall across them."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import ndtr, xlogy

from sentirule.insights.costs import pool_small

FALSE_DISCOVERY_RATE = 0.08  # so that at most one steady file in ten raises an alarm, with a margin
MIN_SIDE = 25  # reviews before a change, and after it
MIN_MENTIONS = 8
_UNITS = (("day", "1d", 21), ("week", "1w", 120), ("month", "1mo", 1100), ("quarter", "1q", 2900))
_SCHEMA: dict[str, Any] = {
    "topic": pl.String,
    "direction": pl.String,
    "q_value": pl.Float64,
    "flagged": pl.Boolean,
    "since": pl.Date,
    "share_before": pl.Float64,
    "share_after": pl.Float64,
}


def to_periods(dates: pl.Series) -> tuple[pl.Series, str, dict[str, Any]]:
    """Each review's period, the periods' unit, and notes on dates that cannot be trusted.

    A day that holds a large share of the reviews is likely the day of an import, and a date far
    from all others a placeholder. Neither gets a period.
    """
    notes: dict[str, Any] = {"undated": dates.null_count()}
    days = dates.drop_nulls().alias("day").value_counts(sort=True, name="count")
    if days.is_empty():
        return dates, "", notes
    day, most = days.row(0)
    if len(days) > 10 and most >= max(0.15 * dates.count(), 5 * days["count"][3]):
        notes |= {"bunched_date": str(day), "bunched": most}
        dates = dates.set(dates.eq_missing(day), None)
    numbers = dates.to_physical()
    low, high = np.quantile(numbers.drop_nulls().to_numpy(), [0.02, 0.98], method="nearest")
    reach = max(high - low, 365)
    stray = ~numbers.is_between(low - reach, high + reach).fill_null(True)
    notes["stray_dates"] = int(stray.sum())
    unit, every, _ = next((u for u in _UNITS if high - low <= u[2]), ("year", "1y", 0))
    return dates.set(stray, None).dt.truncate(every), unit, notes


def find_trends(
    mentioned: Any, names: list[str], priorities: np.ndarray, reviews: pl.DataFrame
) -> pl.DataFrame:
    """Test each column of a sparse 0/1 matrix for a step between one period and the next.

    Reviews are compared only with those of the same group and a like length (Mantel-Haenszel).
    Each p-value allows for the choice of the step, and q-values for the number of topics, by
    Benjamini-Hochberg weighted with `priorities`. Topics with too few mentions get no q-value.
    """
    dated = reviews["period"].is_not_null().to_numpy()
    reviews, mentioned = reviews.filter(dated), sparse.coo_array(mentioned[dated])
    starts, periods = np.unique(reviews["period"].to_numpy(), return_inverse=True)
    earlier = np.bincount(periods).cumsum()[:-1]
    cuts = np.flatnonzero((earlier >= MIN_SIDE) & (len(reviews) - earlier >= MIN_SIDE))
    if not len(cuts):
        return pl.DataFrame(schema=_SCHEMA)
    strata = _strata(reviews["group_number"].to_numpy(), reviews["words"].to_numpy())
    table = sparse.coo_array((np.ones(len(strata)), (strata, periods))).toarray()
    sizes = table.sum(axis=1, keepdims=True)
    later = 1 - table.cumsum(axis=1)[:, cuts] / sizes  # each stratum's share after each cut

    rows, p_values = [], np.full(len(names), np.nan)
    for column, name in enumerate(names):
        found = mentioned.row[mentioned.col == column]
        after = len(found) - np.bincount(periods[found], minlength=len(starts)).cumsum()[cuts]
        totals = np.bincount(strata[found], minlength=len(sizes))
        p_value, best, rises = _test_steps(after, totals, sizes[:, 0], later)
        if len(found) >= MIN_MENTIONS:
            p_values[column] = p_value
        before = earlier[cuts[best]]
        shares = (len(found) - after[best]) / before, after[best] / (len(reviews) - before)
        rows.append(
            (name, "rising" if rises else "falling", starts[cuts[best] + 1].item(), *shares)
        )
    q_values = pl.Series(_q_values(p_values, priorities)).fill_nan(None)
    columns = ["topic", "direction", "since", "share_before", "share_after"]
    return (
        pl.DataFrame(rows, schema=columns, orient="row")
        .with_columns(q_value=q_values, flagged=(q_values <= FALSE_DISCOVERY_RATE).fill_null(False))
        .select(list(_SCHEMA))
        .sort("q_value", nulls_last=True, maintain_order=True)
    )


def _strata(groups: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    groups = pool_small(groups)
    bands = np.clip(np.bincount(groups) // 60, 1, 10)[groups]
    ranks = pl.DataFrame({"group": groups, "length": lengths}).select(
        ((pl.col("length").rank("min") - 1) / pl.len()).over("group")
    )
    band = (ranks.to_series().to_numpy() * bands).astype(np.int64)
    return np.unique(groups * 10 + band, return_inverse=True)[1]


def _test_steps(
    after: np.ndarray, totals: np.ndarray, sizes: np.ndarray, later: np.ndarray
) -> tuple[float, int, bool]:
    """The p-value of the largest step, the cut at which it lies, and whether it goes up."""
    spreads = totals * (sizes - totals) / np.maximum(sizes - 1, 1)
    variances = spreads @ (later * (1 - later))
    usable = np.flatnonzero(variances > 1e-9)
    if not len(usable):
        return np.nan, 0, True
    after, later, variances, total = (
        after[usable],
        later[:, usable],
        variances[usable],
        totals.sum(),
    )
    expected = totals @ later
    # With few mentions the normal tail is too thin; the likelihood ratio's is not.
    deviance = xlogy(after, after / expected)
    deviance += xlogy(total - after, (total - after) / (total - expected))
    squares = np.minimum(2 * deviance * expected * (1 - expected / total), (after - expected) ** 2)
    best = int((squares / variances).argmax())
    z = np.sqrt(max(squares[best], 0) / variances[best])
    # Worsley's bound for the largest of several statistics, each correlated with the next.
    shared = spreads @ (later[:, 1:] * (1 - later[:, :-1]))
    angles = np.arccos(np.clip(shared / np.sqrt(variances[1:] * variances[:-1]), -1, 1))
    p_value = 2 * ndtr(-z) + np.exp(-z * z / 2) * angles.sum() / np.pi
    return min(p_value, 1.0), int(usable[best]), bool(after[best] > expected[best])


def _q_values(p_values: np.ndarray, priorities: np.ndarray) -> np.ndarray:
    q_values, tested = p_values.copy(), np.flatnonzero(~np.isnan(p_values))
    weighted = p_values[tested] * priorities[tested].sum() / priorities[tested]
    order = np.argsort(weighted)
    stepped = weighted[order] / np.arange(1, len(order) + 1)
    q_values[tested[order]] = np.minimum(np.minimum.accumulate(stepped[::-1])[::-1], 1)
    return q_values

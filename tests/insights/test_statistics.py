from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from sentirule.insights.costs import estimate_effects
from sentirule.insights.trends import find_trends, to_periods


def effects(mentioned, stars, groups, lengths):
    return estimate_effects(sparse.csr_array(mentioned.astype(float)), stars, groups, lengths)


def test_effects_match_least_squares_with_a_column_for_each_group():
    chance = np.random.default_rng(0)
    mentioned, groups = chance.random((300, 4)) < 0.2, chance.integers(0, 5, 300)
    stars, lengths = chance.normal(3, 1, 300), chance.integers(5, 200, 300)
    design = np.column_stack([mentioned, np.log1p(lengths), np.eye(5)[groups]])
    expected = np.linalg.lstsq(design, stars)[0][:4]
    assert effects(mentioned, stars, groups, lengths).sizes == pytest.approx(expected)


def test_intervals_cover_costs_that_are_confounded_with_group_and_each_other():
    covered = []
    for seed in range(200):
        chance = np.random.default_rng(seed)
        groups = chance.integers(0, 2, 400)
        first = chance.random(400) < 0.05 + 0.2 * groups
        second = chance.random(400) < 0.05 + 0.5 * first
        stars = 4.5 - groups - first + chance.normal(0, 0.5 + first)
        found = effects(
            np.column_stack([first, second]), stars, groups, chance.integers(5, 99, 400)
        )
        covered.append(np.abs(found.sizes - [-1, 0]) <= found.margins)
    assert ((np.mean(covered, axis=0) > 0.91) & (np.mean(covered, axis=0) < 0.995)).all()


def test_a_topic_that_is_a_whole_group_has_no_estimate():
    chance, groups = np.random.default_rng(0), np.arange(100) % 2
    mentioned = np.column_stack([groups, chance.random(100) < 0.3])
    found = effects(mentioned, chance.normal(3, 1, 100), groups, chance.integers(5, 99, 100))
    assert np.isnan(found.sizes).tolist() == [True, False]


def flagged(chance, rates, months, groups=0, lengths=50):
    """The flags of 40 topics, of which the first has these rates and the others 5%."""
    mentioned = chance.random((len(months), 40)) < 0.05
    mentioned[:, 0] = chance.random(len(months)) < rates
    periods = pl.Series([date(2025, month, 1) for month in range(1, 13)]).gather(months)
    reviews = pl.DataFrame({"period": periods}).with_columns(group_number=groups, words=lengths)
    names = [f"{number:02}" for number in range(40)]
    trends = find_trends(sparse.csr_array(mentioned), names, np.ones(40), reviews)
    return trends.sort("topic")["flagged"].to_numpy()


def test_a_rise_in_the_last_period_is_found():
    chance, months = np.random.default_rng(0), np.arange(6000) % 6
    rates = np.where(months == 5, 0.1, 0.05)
    assert np.mean([flagged(chance, rates, months)[0] for _ in range(20)]) >= 0.8


def test_a_new_product_longer_reviews_and_chance_are_not_trends():
    chance, months = np.random.default_rng(0), np.arange(2400) % 12
    alarms = []
    for _ in range(60):
        groups = ((months >= 6) & (chance.random(2400) < 0.5)).astype(int)
        lengths = np.where(chance.random(2400) < months / 12, 300, 20)
        rates = 0.02 + 0.2 * groups + lengths / 3000
        alarms.append(flagged(chance, rates, months, groups, lengths).any())
    assert np.mean(alarms) <= 0.15


def test_import_days_and_placeholders_get_no_period():
    days = [date(2025, 1, 1) + timedelta(day) for day in range(300)]
    dates = pl.Series([*days, *[date(2026, 1, 5)] * 200, date(1970, 1, 1), None])
    periods, unit, notes = to_periods(dates)
    assert (unit, periods.n_unique(), periods.null_count()) == ("month", 11, 202)
    assert notes == {"undated": 1, "bunched_date": "2026-01-05", "bunched": 200, "stray_dates": 1}

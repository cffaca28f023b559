from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

from sentirule.insights.changes import History
from sentirule.insights.costs import estimate_effects
from sentirule.insights.mix import split_change
from sentirule.insights.trends import find_trends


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


def changes(chance, days, first_rate=0.05, n_topics=20):
    """The changes among some topics, of which the first has this rate and the rest steady ones."""
    mentioned = chance.random((len(days), n_topics)) < np.geomspace(0.2, 0.005, n_topics)
    mentioned[:, 0] = chance.random(len(days)) < first_rate
    stars = chance.choice([1.0, 2, 3, 4, 5], len(days), p=[0.06, 0.02, 0.02, 0.1, 0.8])
    reviews = pl.DataFrame({"stars": stars, "day": days}).with_columns(
        date=date(2025, 1, 1) + pl.duration(days="day"),
        polarity=pl.when(pl.col("stars") < 3).then(pl.lit("negative")).otherwise(pl.lit("other")),
        **{"read": True, "group_number": 0, "words": 20, "group": None, "nps": None},
    )
    topics = pl.DataFrame({"topic": list(map(str, range(n_topics)))})
    return find_trends(
        reviews.with_columns(period=pl.col("date").dt.truncate("1mo")),
        topics.with_columns(kind=pl.lit("problem"), parent=None),
        sparse.csc_array(mentioned.astype(float)),
    ).changes


def test_a_rise_in_the_last_period_is_found():
    chance, days = np.random.default_rng(0), np.arange(6000) % 181
    found = [changes(chance, days, np.where(days >= 151, 0.1, 0.05)) for _ in range(15)]
    rises = [len(f.filter(topic="0", shape="rise", since=date(2025, 6, 1))) for f in found]
    assert np.mean(rises) >= 0.8


@pytest.mark.parametrize("n_days", [59, 365])
def test_random_dates_flag_something_in_at_most_one_run_in_twenty(n_days):
    chance = np.random.default_rng(0)
    alarms = [len(changes(chance, chance.integers(0, n_days, 1000), n_topics=8)) for _ in range(80)]
    assert np.count_nonzero(alarms) <= 4


def test_an_old_spike_does_not_hide_a_present_rise():
    chance, days = np.random.default_rng(0), np.arange(4000) % 365
    rates = np.select([(days >= 59) & (days < 90), days >= 304], [0.6, 0.15], 0.03)
    found = changes(chance, days, rates).filter(topic="0")
    assert found.select("shape", "since", "until").rows() == [
        ("spike", date(2025, 3, 1), date(2025, 3, 31)),
        ("rise", date(2025, 11, 1), None),
    ]
    assert found["before"].to_list() == pytest.approx([0.03, 0.03], abs=0.01)


def test_a_change_too_small_to_see_is_not_named():
    chance, days = np.random.default_rng(0), np.arange(100_000) % 365
    assert changes(chance, days, np.where(days > 180, 0.115, 0.1), n_topics=2).is_empty()


def test_a_window_is_never_much_surer_than_fisher_s_exact_test():
    chance = np.random.default_rng(0)
    for _ in range(200):
        sizes = chance.integers(5, 400, 2)
        hits = chance.binomial(sizes, np.sort(chance.beta(0.5, 3, 2)))
        history = History(*[np.arange(2)] * 2, np.c_[sizes - hits, hits], np.arange(2.0), 1)
        z = history.contrast(np.array([1]), np.array([2]))[0]
        exact = stats.hypergeom.sf(hits[1] - 1, sizes.sum(), hits.sum(), sizes[1])
        assert z < 2 or abs(stats.norm.isf(exact) - z) < 0.2 + z / 20


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ({0: (100, 4), 1: (100, 2)}, (-1, 0, 1, "old")),
        ({0: (100, 3), 1: (100, 3)}, (-1, 0, None, None)),
        ({0: (50, 4), 1: (50, 4), 2: (100, 2)}, (0, -1, 2, "new")),
        ({0: (50, 3), 1: (50, 3), 2: (100, 1)}, (-0.5, -1.5, 2, "new")),
    ],
)
def test_a_change_is_split_between_groups_and_their_mix(later, expected):
    parts = [(0, 100, 4), (1, 100, 4), *((group, *rest) for group, rest in later.items())]
    groups, sizes, values = np.array(parts).T
    before = np.arange(sizes.sum()) < 200
    split = split_change(values.repeat(sizes), groups.repeat(sizes), before, ~before)
    assert (split.within, split.mix, split.group, split.role) == pytest.approx(expected)

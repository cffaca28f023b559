import math
import re
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentirule import InputError, frequent_itemsets, mine_rules

baskets = st.lists(st.lists(st.integers(0, 6), max_size=7), max_size=25)
supports = st.sampled_from([0.04, 0.1, 0.2, 0.28, 0.5, 1.0])
lengths = st.sampled_from([None, 1, 2, 3])


def subsets(items, longest=None):
    items = sorted(set(items))
    return [s for size in range(1, (longest or len(items)) + 1) for s in combinations(items, size)]


def count_all(rows, longest=None):
    return Counter(subset for row in rows for subset in subsets(row, longest))


def naive_itemsets(rows, support, longest=None):
    least = Fraction(str(support)) * len(rows)
    return {items: count for items, count in count_all(rows, longest).items() if count >= least}


def as_dict(frame):
    found = {tuple(items): count for items, count in frame.select("items", "count").iter_rows()}
    assert len(found) == len(frame)
    return found


def assert_same_rules(frame, expected, prune):
    if prune:
        expected = {
            (left, right): measures
            for (left, right), measures in expected.items()
            if not any(
                expected[part, right][2] >= measures[2]
                for part in subsets(left)[:-1]
                if (part, right) in expected
            )
        }
    found = {(tuple(left), right): measures for left, right, *measures in frame.iter_rows()}
    assert len(frame) == len(expected) and found.keys() == expected.keys()
    np.testing.assert_allclose([found[k] for k in expected], list(expected.values()), atol=1e-12)
    assert frame["confidence"].is_sorted(descending=True)


@given(baskets, supports, lengths)
def test_itemsets_match_a_naive_count(rows, support, longest):
    found = frequent_itemsets(rows, support, max_length=longest)
    assert as_dict(found) == naive_itemsets(rows, support, longest)


@pytest.mark.parametrize(("n_items", "support"), [(12, 0.01), (150, 0.0005), (600, 0.0002)])
@pytest.mark.parametrize("longest", [None, 2, 3])
def test_dense_and_sparse_rows_on_several_tasks(n_items, support, longest):
    random = np.random.default_rng(0)
    rows = (n_items * random.random((6000, 5)) ** 1.5).astype(int).tolist()
    found = frequent_itemsets(rows, support, max_length=longest)
    assert as_dict(found) == naive_itemsets(rows, support, longest)

    labels = random.integers(3, size=len(rows))
    expected = {
        (items, label): count
        for label in range(3)
        for items, count in naive_itemsets(
            np.array(rows)[labels == label], support, longest
        ).items()
    }
    rules = mine_rules(rows, labels, support, max_length=longest)
    assert {(tuple(row[0]), row[1]): row[2] for row in rules.iter_rows()} == expected


@given(
    baskets, supports, lengths, st.sampled_from([0, 0.5]), st.sampled_from([0, 0.3]), st.booleans()
)
def test_class_rules_match_their_definitions(rows, support, longest, confidence, adsup, prune):
    rows = [*rows, [1], [1, 2], []]
    labels = [("a", "b", "c", "a")[number % 4] for number in range(len(rows))]
    groups = {
        c: [row for row, label in zip(rows, labels, strict=True) if label == c] for c in "abc"
    }
    counts, totals = {c: count_all(group) for c, group in groups.items()}, count_all(rows)
    expected = {}
    for label, group in groups.items():
        for items, count in naive_itemsets(group, support, longest).items():
            shares = [counts[c][items] / len(groups[c]) for c in groups]
            mean = sum(shares) / 3
            deviation = math.sqrt(sum((share - mean) ** 2 for share in shares)) / mean
            sure = count / totals[items]
            if sure >= confidence and deviation >= adsup:
                lift = sure * len(rows) / len(group)
                expected[items, label] = count, count / len(group), sure, lift, deviation
    options = {"min_confidence": confidence, "min_adsup": adsup, "max_length": longest}
    assert_same_rules(mine_rules(rows, labels, support, prune=prune, **options), expected, prune)


@given(baskets, supports, lengths, st.sampled_from([0, 0.6]), st.booleans())
def test_unlabelled_rules_match_their_definitions(rows, support, longest, confidence, prune):
    counts, expected = naive_itemsets(rows, support, longest and longest + 1), {}
    for items, count in counts.items():
        for right in items:
            left = tuple(item for item in items if item != right)
            if left and (sure := count / counts[left]) >= confidence:
                lift = sure * len(rows) / counts[right,]
                expected[left, right] = count, count / len(rows), sure, lift
    rules = mine_rules(
        rows, None, support, min_confidence=confidence, max_length=longest, prune=prune
    )
    assert_same_rules(rules, expected, prune)


@pytest.mark.parametrize(("count", "n", "support"), [(7, 25, 0.28), (5, 6, 5 / 6), (7, 100, 0.07)])
def test_a_set_exactly_at_the_threshold_is_kept(count, n, support):
    rows = [["a"]] * count + [[]] * (n - count)
    assert frequent_itemsets(rows, support).rows() == [(["a"], count, support)]
    assert frequent_itemsets(rows, math.nextafter(support, 1)).is_empty()


def test_a_refusal_names_a_support_that_works():
    rows = [np.flatnonzero(row) for row in np.random.default_rng(0).random((300, 40)) < 0.5]
    with pytest.raises(InputError, match="more than 2,000 itemsets") as refusal:
        frequent_itemsets(rows, 0.001, max_itemsets=2000)
    support, size = re.search(
        r"Use min_support=([\d.]+), which gives (\d+)", str(refusal.value)
    ).groups()
    assert len(frequent_itemsets(rows, float(support), max_itemsets=2000)) == int(size) > 0


def test_the_budget_is_exact_and_identical_rows_need_a_length_limit():
    assert len(frequent_itemsets([range(4)], 1, max_itemsets=15)) == 15
    for rows, budget in ([range(4)], 14), ([range(500)] * 3, 5_000_000):
        with pytest.raises(InputError, match="No support is high enough"):
            frequent_itemsets(rows, 0.5, max_itemsets=budget)


@pytest.mark.parametrize(
    "container",
    [iter, pl.Series, pa.array, lambda rows: [row and frozenset(row) for row in rows]],
)
def test_containers_and_missing_values(container):
    found = frequent_itemsets(container([["b", "a", "b"], None, [], ["a", None]]), 0.25)
    assert as_dict(found) == {("a",): 2, ("b",): 1, ("a", "b"): 1}


def test_blocks_without_items_and_items_of_mixed_kinds():
    assert as_dict(frequent_itemsets([[]] * 600 + [[1]] * 600 + [[]] * 600)) == {(1,): 600}
    with pytest.raises(InputError, match="all strings"):
        frequent_itemsets([[1]] * 512 + [["1"]] * 512)


@pytest.mark.parametrize(
    ("rows", "support"),
    [
        (["ab"], 0.5),
        ([[1, "a"]], 0.5),
        ([["a", 1]], 0.5),
        ([[[1]]], 0.5),
        ([1], 0.5),
        ([[1]], 5),
        ([[1]], 0),
    ],
)
def test_bad_input_is_refused(rows, support):
    with pytest.raises(InputError):
        frequent_itemsets(rows, support)


def test_texts_give_readable_stems_and_keep_negation_apart():
    texts = ["The batteries are not good.", "The battery isn't good!", "A good battery", None]
    rules = mine_rules(texts, [0, 0, 1, 1], 0.5, min_confidence=0.6, max_length=1, stem=True)
    assert rules.select("antecedent", "consequent", "count").rows() == [
        (["NOT good"], 0, 2),
        (["good"], 1, 1),
        (["battery"], 0, 2),
    ]


@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_one_hot_matrix_is_refused(kind):
    with pytest.raises(InputError, match="one list of items"):
        frequent_itemsets(np.eye(3, dtype=kind))


@pytest.mark.parametrize("item", ["tea", 7])
def test_nan_pads_rows_of_any_items(item):
    for rows in ([[item, np.nan], [item]], [[np.nan, item], [item]]):
        assert frequent_itemsets(rows).rows() == [([item], 2, 1.0)]


@pytest.mark.parametrize("option", [{"min_support": "0.1"}, {"max_length": 1.5}])
def test_an_option_of_the_wrong_type_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        mine_rules([["a"]], **option)


@pytest.mark.parametrize("stem", [False, True])
def test_words_read_as_they_are_mostly_written(stem):
    texts = ["Sin duda, un artículo", "sin duda, el artículo", "Sin duda, articulo", "años"]
    rules = mine_rules(texts, [1, 1, 1, 0], 1, max_length=1, language="es", stem=stem)
    assert sorted(rules["antecedent"].to_list()) == [["artículo"], ["años"], ["sin duda"]]

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentirule import InputError, WordVectors, extend_rules, mine_rules

SPACE = WordVectors("abcdefgh", np.random.default_rng(0).random((8, 4)))
words = st.sampled_from("abcdefghz")
rule_lists = st.lists(
    st.builds(
        lambda terms, support: {
            "antecedent": terms[1:],
            "consequent": terms[0],
            "support": support,
        },
        st.lists(words, min_size=2, max_size=4, unique=True),
        st.floats(0.01, 1),
    ),
    min_size=1,
    max_size=6,
)


def by_rule(frame, column):
    return {(tuple(r["antecedent"]), r["consequent"]): r[column] for r in frame.to_dicts()}


@given(rule_lists, st.integers(1, 3), st.booleans())
def test_algorithm_1_keeps_the_highest_support(rules, n, weighted):
    expected = {}
    for rule in rules:
        for others in SPACE.neighbours(rule["antecedent"], n).values():
            for word, similarity in others:
                key, support = ((word,), rule["consequent"]), rule["support"]
                expected[key] = max(expected.get(key, 0), support * (similarity if weighted else 1))
    extended = extend_rules(rules, SPACE, n, weight_by_similarity=weighted)
    assert by_rule(extended, "support") == pytest.approx(expected)


@given(rule_lists, st.sampled_from(["left", "both"]), st.sampled_from([1, 5, 1000]))
def test_combinations_are_the_best_of_an_exhaustive_search(rules, scope, limit):
    near, expected = SPACE.neighbours(list("abcdefghz"), 2), {}
    for rule in rules:
        terms = rule["antecedent"] + [rule["consequent"]] * (scope == "both")
        for picks in product(*([(term, 1), *near[term]] for term in terms)):
            chosen, size = [word for word, _ in picks], len(rule["antecedent"])
            if len(set(chosen)) == len(chosen):
                key = tuple(sorted(chosen[:size])), (chosen[size:] or [rule["consequent"]])[0]
                score = rule["support"] * math.prod(similarity for _, similarity in picks)
                expected[key] = max(expected.get(key, 0), score)
    for rule in rules:
        expected.pop((tuple(sorted(rule["antecedent"])), rule["consequent"]), None)
    extended = extend_rules(rules, SPACE, 2, scope=scope, max_rules=limit)
    assert extended["score"].to_list() == pytest.approx(sorted(expected.values())[::-1][:limit])
    for key, score in by_rule(extended, "score").items():
        assert score == pytest.approx(expected[key])


def test_no_rules_give_no_extensions():
    rules = mine_rules([["a"], ["b"]], min_support=1)
    assert extend_rules(rules, SPACE, scope="both").is_empty()


@pytest.mark.parametrize("change", [{"antecedent": "a"}, {"antecedent": []}, {"support": None}])
def test_malformed_rules_are_refused(change):
    with pytest.raises(InputError, match="Rules need"):
        extend_rules([{"antecedent": ["a"], "consequent": 1, "support": 0.5} | change], SPACE)


def test_a_class_is_never_replaced_by_a_neighbour():
    with pytest.raises(InputError, match="between words"):
        extend_rules(mine_rules([["a"], ["b"]], ["c", "d"]), SPACE, scope="both")


def test_arguments_of_the_wrong_kind_are_named():
    rules = [{"antecedent": ["a"], "consequent": "x", "support": 0.5}]
    space = WordVectors(["a", "b"], [[1, 0], [1, 1]])
    with pytest.raises(InputError, match="must be a WordVectors"):
        extend_rules(rules, "ppmi")
    with pytest.raises(InputError, match="max_rules"):
        extend_rules(rules, space, scope="left", max_rules=None)
    with pytest.raises(InputError, match="neighbours"):
        extend_rules(rules, space, 1.5)

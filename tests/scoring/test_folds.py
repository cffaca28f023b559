import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentirule.scoring.folds import grouped_folds, text_groups


@given(st.lists(st.tuples(st.integers(0, 20), st.booleans()), max_size=60), st.integers(2, 5))
def test_each_row_is_tested_once_and_never_on_its_own_group(rows, k):
    groups, labels = np.array(rows + [(100 + n, True) for n in range(k)]).T
    folds = grouped_folds(groups, labels, k)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    for train, test in folds:
        assert 0 < len(test) == len(groups) - len(train)
        assert not set(groups[train]) & set(groups[test])


def test_folds_are_stratified_and_follow_the_seed():
    labels = np.array(["rare"] * 10 + ["common"] * 90)
    tests = [[t.tolist() for _, t in grouped_folds(range(100), labels, 5, s)] for s in (0, 0, 1)]
    assert [(labels[test] == "rare").sum() for test in tests[0]] == [2] * 5
    assert tests[0] == tests[1] != tests[2]


def test_texts_that_differ_only_in_form_share_a_group():
    assert len(set(text_groups(["I don't like it.", "i do n't  like it", "I DON’T LIKE IT!"]))) == 1
    assert len(set(text_groups(["good", "not good", "👍", "👎", ":)", ":(", ""]))) == 7

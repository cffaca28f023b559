import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_circles, make_classification
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils.estimator_checks import check_estimator

from sentirule import RandomFourierFeatures, RLSClassifier
from sentirule.errors import InputError


@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
@pytest.mark.parametrize("columns", [6, 100_000])
def test_random_features_estimate_the_exact_kernel(kernel, columns):
    random = np.random.default_rng(0)
    rows = scipy.sparse.random(40, columns, 4 / columns, format="csr", random_state=random)
    mapper = RandomFourierFeatures(8000, kernel=kernel).fit(rows)
    mapped = mapper.transform(rows)
    exact = pairwise_kernels(rows, metric=kernel, gamma=mapper.gamma_)
    assert 0.25 < exact.mean() < 0.6
    assert np.abs(mapped @ mapped.T - exact).max() < 0.045  # four standard errors


@given(st.integers(1, 300), st.integers(1, 30), st.integers(1, 40), st.integers(0, 2**32 - 1))
def test_sparse_and_dense_rows_give_the_same_features(rows, columns, components, seed):
    matrix = scipy.sparse.random(rows, columns, 0.3, random_state=seed)
    mapper = RandomFourierFeatures(components, 0.5, random_state=seed).fit(matrix)
    np.testing.assert_allclose(
        mapper.transform(matrix), mapper.transform(matrix.toarray()), atol=1e-4
    )


@pytest.mark.parametrize(("rows", "n_classes"), [(30, 2), (30, 3), (400, 3)])
def test_a_given_penalty_matches_ridge(rows, n_classes):
    X, y = make_classification(rows, 50, n_informative=5, n_classes=n_classes, random_state=0)
    expected = RidgeClassifier(2).fit(X, y).decision_function(X)
    model = RLSClassifier(alpha=2).fit(scipy.sparse.csr_array(X), y)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-3)
    assert not hasattr(model, "predict_proba")


def test_partial_fit_matches_one_batch_even_from_batches_of_one_class():
    X, y = make_circles(300, noise=0.1, shuffle=False, random_state=0)
    whole, streamed = (RLSClassifier("rbf", 0.1, 2, 100) for _ in range(2))
    for rows in np.array_split(np.arange(300), 7):
        streamed.partial_fit(X[rows], y[rows], classes=[0, 1]).predict(X[:1])
    expected = whole.fit(X, y).decision_function(X)
    np.testing.assert_allclose(streamed.decision_function(X), expected, atol=2e-3)
    with pytest.raises(InputError, match="not among"):
        streamed.partial_fit(X[:1], [2])


def test_probabilities_are_calibrated():
    X, y = make_circles(5000, noise=0.15, random_state=0)
    model = RLSClassifier("rbf", n_components=100).fit(X[:600], y[:600])
    confidence = model.predict_proba(X[600:]).max(axis=1).mean()
    assert 0.7 < model.score(X[600:], y[600:]) == pytest.approx(confidence, abs=0.04)


def test_order_helps_to_find_the_middle_class():
    random, order = np.random.default_rng(0), ["low", "middle", "high"]
    X = random.normal(size=(1200, 20))
    y = np.array(order)[np.digitize(X.sum(axis=1), [-2, 2])]
    plain, ordered = (RLSClassifier(ordered=o).fit(X[:200], y[:200]) for o in (None, order))
    assert ordered.score(X[200:], y[200:]) > plain.score(X[200:], y[200:]) + 0.05


@pytest.mark.parametrize(
    "estimator",
    [RandomFourierFeatures(20), RLSClassifier(), RLSClassifier("rbf", 1, 0.5, 100)],
)
@pytest.mark.filterwarnings("ignore:partial_fit cannot")
def test_the_scikit_learn_contract(estimator):
    reason = "Holding out a weighted row is not holding out one of its copies."
    kinds = ("dense", "sparse")
    excused = {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}
    excused["check_methods_subset_invariance"] = "float32 products differ by 3e-7 with batch size."
    results = check_estimator(estimator, expected_failed_checks=excused, on_fail=None, on_skip=None)
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


@pytest.mark.parametrize(
    ("options", "groups", "named"),
    [
        ({"gamma": "scale"}, None, "gamma"),
        ({"alpha": "x"}, None, "λ"),
        ({}, [None, 1] * 2, "Groups"),
    ],
)
def test_values_of_the_wrong_kind_are_named(options, groups, named):
    with pytest.raises(InputError, match=named):
        RLSClassifier("rbf", **options).fit(np.eye(4), [0, 1, 0, 1], groups=groups)

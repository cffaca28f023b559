import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from sentirule.errors import InputError
from sentirule.kernel import fitting, iterative, weights
from sentirule.kernel.fitting import fit_kernel
from sentirule.kernel.weights import Features, KernelWeights
from sentirule.model_file import read_model, write_model
from sentirule.scoring.folds import deal_folds


def sample(rows, sparse_columns, seed=0):
    random = np.random.default_rng(seed)
    features = Features(
        random.normal(size=(rows, 3)),
        random.normal(size=(rows, 2)) + 5,
        scipy.sparse.random(rows, sparse_columns, 0.2, random_state=seed),
    )
    targets = np.stack([np.sin(features.mapped[:, 0]), features.dense[:, 1]], axis=1)
    targets += random.normal(size=targets.shape) * 0.3
    return features, targets, random.uniform(0.2, 3, rows), random.integers(0, rows // 3, rows)


def design(features, model):
    return np.hstack([features.expand(model.fourier), features.sparse.toarray()]).astype(float)


@given(st.integers(12, 70), st.integers(1, 60), st.integers(0, 99), st.sampled_from([0.1, 1, 30]))
def test_either_form_matches_ridge_and_refits_without_each_group(rows, columns, seed, penalty):
    features, targets, row_weights, groups = sample(rows, columns, seed)
    options = {"penalty": penalty, "gamma": 0.3, "n_components": 9}
    fit = fit_kernel(features, targets, weights=row_weights, groups=groups, **options)
    matrix = design(features, fit.model)
    ridge = Ridge(penalty).fit(matrix, targets, row_weights)
    np.testing.assert_allclose(fit.model.decision(features), ridge.predict(matrix), atol=2e-3)
    assert fit.held_out_rows.tolist() == list(range(rows))
    for group in np.unique(groups)[:3]:
        out = groups == group
        ridge.fit(matrix[~out], targets[~out], row_weights[~out])
        np.testing.assert_allclose(fit.held_out[out], ridge.predict(matrix[out]), atol=1e-2)


def test_conjugate_gradients_match_ridge_and_hold_out_whole_groups(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_DUAL_ROWS", 10)
    monkeypatch.setattr(iterative, "_PIECE_ENTRIES", 10_000)
    features, targets, row_weights, groups = sample(300, 400)
    fit = fit_kernel(features, targets, weights=row_weights, groups=groups, n_components=40)
    matrix = design(features, fit.model)
    ridge = Ridge(fit.penalty).fit(matrix, targets, row_weights)
    np.testing.assert_allclose(fit.model.decision(features), ridge.predict(matrix), atol=1e-2)
    folds = deal_folds(groups, None, 5)
    for fold in (0, 3):  # the first comes from the path over penalties
        out = folds == fold
        ridge.fit(matrix[~out], targets[~out], row_weights[~out])
        np.testing.assert_allclose(fit.held_out[out], ridge.predict(matrix[out]), atol=5e-2)


def test_blocks_match_one_batch(monkeypatch):
    features, targets, row_weights, _ = sample(2000, 20)
    options = {"weights": row_weights, "penalty": 1, "gamma": 0.3, "n_components": 64}
    whole = fit_kernel(features, targets, **options).model
    monkeypatch.setattr(weights, "_BLOCK_VALUES", 1)
    np.testing.assert_allclose(
        fit_kernel(features, targets, **options).model.coef, whole.coef, atol=1e-3
    )


def test_validation_finds_a_kernel_narrow_enough_for_a_wavy_target():
    points = np.random.default_rng(0).uniform(-3, 3, (900, 2))
    truth = np.sin(3 * points[:, 0]) * np.cos(2 * points[:, 1])
    fit = fit_kernel(Features(points[:600]), truth[:600], n_components=400)
    assert np.abs(fit.model.decision(Features(points[600:]))[:, 0] - truth[600:]).mean() < 0.05


def test_groups_stop_repeated_rows_from_passing_noise_off_as_signal():
    random = np.random.default_rng(0)
    groups = np.arange(200) // 2
    features, noise = (
        Features(dense=random.normal(size=(100, 300))[groups]),
        random.normal(size=100),
    )
    by_row, by_group = (fit_kernel(features, noise[groups], groups=g) for g in (None, groups))
    assert by_group.penalty > 100 * by_row.penalty


def test_saved_weights_give_the_same_scores(tmp_path):
    features, targets, _, _ = sample(50, 30)
    model = fit_kernel(features, targets, n_components=32).model
    write_model(tmp_path / "m", "weights", model.to_parts())
    loaded = read_model(tmp_path / "m", lambda _, parts: KernelWeights.from_parts(parts))
    np.testing.assert_array_equal(loaded.decision(features), model.decision(features))
    parts = model.to_parts()
    parts.settings["widths"] = [3, 2, 31]
    with pytest.raises(ValueError, match="wrong shape"):
        KernelWeights.from_parts(parts)


def test_constant_features_predict_the_mean():
    features = Features(np.ones((6, 2)), sparse=scipy.sparse.csr_array((6, 4)))
    scores = fit_kernel(features, np.arange(6), n_components=8).model.decision(features)
    np.testing.assert_allclose(scores, 2.5, atol=1e-3)


@pytest.mark.parametrize(
    "options",
    [{"penalty": 0}, {"gamma": -1}, {"weights": [0] * 12}, {"groups": [1] * 12}, {"kernel": "x"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        fit_kernel(*sample(12, 3)[:2], **options)

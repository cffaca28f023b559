import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from sentirule.rules import descent, solver_kernels


@pytest.mark.parametrize("outputs", [1, 3])
@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_descent_reaches_the_minimum_that_a_general_solver_finds(outputs, seed):
    random = np.random.default_rng(seed)
    sparse = (random.random((12, 5)) < 0.5) * random.random((12, 5), np.float32)
    dense = random.standard_normal((12, 2), np.float32)
    targets = np.array([[-1.0], [0.0], [1.0]]) if outputs == 1 else 2 * np.eye(3) - 1
    labels, row_weights = random.integers(3, size=12), random.uniform(0.5, 2, 12)
    starts, variances = random.standard_normal((7, outputs)), random.random((7, outputs)) + 0.1
    starts[5:], variances[5:] = 0, variances[5:, :1]

    def loss(flat):
        weights = flat.reshape(7, outputs)
        scores, aims = np.hstack([sparse, dense]) @ weights, targets[labels]
        if outputs == 1:
            losses = np.where((aims - scores) * aims < 0, 0, (aims - scores) ** 2 / 2)[:, 0]
        else:
            losses = -log_softmax(scores, axis=1)[aims > 0]
        return row_weights @ losses + ((weights - starts) ** 2 / variances).sum() / 2

    matrix = csr_array(sparse)
    blocks = [descent.Block(matrix.data, matrix.indices, matrix.indptr, dense, np.arange(12))]
    beliefs = starts[:5], variances[:5], variances[5:, 0]
    found = np.vstack(descent.fit_linear(blocks, targets, labels, row_weights, *beliefs, 0, 200, 0))
    assert loss(found) <= minimize(loss, np.zeros(7 * outputs)).fun + 1e-3


@given(st.integers(0, 10**6))
def test_summed_vectors_equal_a_matrix_product_and_spare_other_columns(seed):
    random = np.random.default_rng(seed)
    sparse = (random.random((6, 8)) < 0.5) * random.random((6, 8), np.float32)
    vectors = random.random((4, 3), np.float32)
    rows, texts = random.integers(-1, 4, 8, np.int32), random.permutation(6)[:5]
    matrix = csr_array(sparse)
    arrays = matrix.data, matrix.indices, matrix.indptr
    sums = solver_kernels.sum_vectors(arrays, texts, vectors, rows, spare=1)
    expected = (sparse * (rows >= 0))[texts] @ vectors[rows]
    np.testing.assert_allclose(sums, np.pad(expected, ((0, 0), (0, 1))), atol=1e-5)

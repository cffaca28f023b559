import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array

from sentirule.rules import solver_kernels


@given(st.integers(0, 10**6))
def test_descent_reaches_the_minimum_that_a_general_solver_finds(seed):
    random = np.random.default_rng(seed)
    sparse = (random.random((12, 5)) < 0.5) * random.random((12, 5), np.float32)
    dense = random.standard_normal((12, 2), np.float32)
    targets, slacks = random.choice([-1.0, 0.0, 1.0], 12), random.uniform(0.5, 2, 12)
    start, freedoms = random.standard_normal(7, np.float32), random.random(7, np.float32) + 0.1

    def loss(weights):
        misses = targets - np.hstack([sparse, dense]) @ weights
        misses[misses * targets < 0] = 0
        return (misses**2 / slacks).sum() + ((weights - start) ** 2 / freedoms).sum()

    matrix, duals = csr_array(sparse), np.zeros(12)
    state = np.column_stack([start[:5], freedoms[:5]]), start[5:].copy(), freedoms[5:]
    for _ in range(300):
        arrays, rows = (
            (matrix.data, matrix.indices, matrix.indptr),
            (targets, targets, slacks, duals),
        )
        solver_kernels.descend(arrays, dense, rows, random.permutation(12), state)
    found = np.append(state[0][:, 0], state[1])
    assert loss(found) <= minimize(loss, np.zeros(7)).fun + 1e-3


@given(st.integers(0, 10**6))
def test_summed_vectors_equal_a_matrix_product_and_spare_other_columns(seed):
    random = np.random.default_rng(seed)
    sparse = (random.random((6, 8)) < 0.5) * random.random((6, 8), np.float32)
    vectors, factors = random.random((4, 3), np.float32), random.random(8, np.float32)
    rows, sums = random.integers(-1, 4, 8, np.int32), np.zeros((6, 4), np.float32)
    matrix = csr_array(sparse)
    arrays = matrix.data, matrix.indices, matrix.indptr
    solver_kernels.sum_vectors(arrays, rows, factors, vectors, sums)
    expected = (sparse * factors * (rows >= 0)) @ vectors[rows]
    np.testing.assert_allclose(sums, np.pad(expected, ((0, 0), (0, 1))), atol=1e-5)

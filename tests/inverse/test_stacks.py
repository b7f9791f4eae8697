"""The two routines that work on stacks of matrices."""

import numpy as np
import pytest
from scipy.optimize import minimize

from sdrteach.inverse import cir_matrix, jumps
from sdrteach.inverse.discrepancy import minimum_discrepancy


def test_cumulative_matrix_of_a_stack_with_ties():
    rng = np.random.default_rng(0)
    y, Z = np.sort(rng.integers(9, size=30)), rng.normal(size=(2, 3, 30, 4))
    G = (y <= y[:, None]) @ Z / 30
    np.testing.assert_allclose(cir_matrix(Z, jumps(y)), G.mT @ G / 30)


def test_equal_weights_give_the_truncated_singular_value_decomposition():
    C = np.random.default_rng(0).normal(size=(2, 3, 5, 4))
    B, F = minimum_discrepancy(C, np.eye(20), np.eye(5)[:, :2])
    U = np.linalg.svd(C).U[..., :2]
    np.testing.assert_allclose(B @ B.mT, U @ U.mT, atol=1e-6)
    np.testing.assert_allclose(F, U @ U.mT @ C, atol=1e-6)


@pytest.mark.parametrize("d", [1, 2])
def test_each_matrix_of_a_stack_reaches_the_minimum_for_its_own_weights(d):
    rng = np.random.default_rng(d)
    C = rng.normal(size=(3, 4, d)) @ rng.normal(size=(3, d, 3))
    C += 0.1 * rng.normal(size=C.shape)
    roots = rng.normal(size=(3, 40, 12))
    start = np.linalg.svd(C).U[..., :d]
    _, F = minimum_discrepancy(C, roots.mT @ roots, start)

    def discrepancy(fitted, k):
        return np.sum((roots[k] @ (C[k] - fitted).ravel("F")) ** 2)

    def of_factors(factors, k):
        B, A = np.split(factors.reshape(7, d), [4])
        return discrepancy(B @ A.T, k)

    for k in range(3):
        best = minimize(of_factors, np.r_[start[k], C[k].T @ start[k]].ravel(), (k,))
        assert discrepancy(F[k], k) == pytest.approx(best.fun, rel=1e-6)


def test_cumulative_matrix_carries_its_sums_across_blocks():
    Z = np.random.default_rng(0).normal(size=(2, 5_000, 3))
    G = Z.cumsum(axis=1) / 5_000
    found = cir_matrix(Z, jumps(np.arange(5_000)))
    np.testing.assert_allclose(found, G.mT @ G / 5_000)

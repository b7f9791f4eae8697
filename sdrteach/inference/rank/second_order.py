"""A rank test on first and second moments, which sees symmetric links.

With c_j the mean of z psi_j and N_j that of (z z' - I) psi_j, the columns of c_j and of
N_j - lambda_j I lie in the central subspace, for some numbers lambda_j. These are zero for normal
predictors, but not for other elliptical ones. The blocks [N_j / sqrt(2), c_j] are held in an
array of shape K x p x (p + 1), or a stack of such arrays.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from ...core.types import Array, Seed
from ...results import TestResult
from ..bootstrap import constrained_bootstrap
from .multipliers import Multipliers

ROUNDS = 6  # of choosing the subspace and the lambda_j in turn: the same for every draw of a stack
MAX_COLUMNS = 100  # the limit on p: each round of each draw takes time as its cube


def nearest(M: Array, m: int) -> Array:
    """Return the nearest blocks that have rank m once each loses a multiple of I."""
    p = M.shape[-2]
    N, identity = M[..., :p], np.eye(p, p + 1)
    gram, both = (M @ M.mT).sum(axis=-3), N + N.mT
    Q = np.eye(p)
    lam = np.einsum("...jaa->...j", N) / p
    for _ in range(ROUNDS if m else 0):
        # Up to a multiple of I, this is the Gram matrix of the blocks less lambda_j I.
        U0 = np.linalg.eigh(gram - np.einsum("...j,...jab->...ab", lam, both))[1]
        Q = U0[..., : p - m] @ U0[..., : p - m].mT
        lam = np.einsum("...ab,...jab->...j", Q, N) / (p - m)
    return M - Q[..., None, :, :] @ (M - lam[..., None, None] * identity)


def second_order_test(
    multipliers: Multipliers, m: int, draws: int, rng: Seed
) -> TestResult:
    """Run the constrained bootstrap on the blocks, with random signs as multipliers."""
    matrix = multipliers.matrix
    p, psi = matrix.p, matrix.Psi

    def blocks(T: Array) -> Array:
        """Add up [(z z' - I) / sqrt(2), z] over the slices, weighted by each psi_j."""
        terms = T[..., :p, :] - T[..., p:, p:] * np.eye(p, p + 1)
        sums = psi.T @ terms.reshape(*T.shape[:-2], -1)
        return sums.reshape(*sums.shape[:-1], p, -1) / np.sqrt([2] * p + [1])

    means = matrix.m[:, None]
    products = np.block([[matrix.S, means.mT], [means, np.ones((len(means), 1, 1))]])
    M = blocks(matrix.pi[:, None, None] * products)
    M_c = nearest(M, m)
    c = M_c[:, :, p] / np.sqrt(2)

    def errors(rng: Generator, size: int) -> Array:
        T = multipliers.signed_products(rng, size)
        z_bar, w_bar = T[:, :, :p, p].sum(axis=1), T[:, :, p, p].sum(axis=1)
        error = blocks(T) - w_bar[:, None, None, None] * M_c
        # The mean of X was estimated too, and its error moves N_j. So does that of the
        # covariance where lambda_j is not 0, but allowing for it doubles the level at n = 100.
        shift = z_bar[:, None, :, None] * c[:, None, :]
        error[..., :p] -= shift + shift.mT
        return error

    return constrained_bootstrap(
        M,
        partial(nearest, m=m),
        errors,
        n=matrix.n,
        batch=multipliers.batch(products.size, 1),
        draws=draws,
        rng=rng,
    )

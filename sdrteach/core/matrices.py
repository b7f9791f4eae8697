"""Matrix operations that the formulas use and NumPy lacks. Each accepts stacks."""

import numpy as np

from .types import Array


def vec(A: Array) -> Array:
    """Stack the columns of A."""
    return A.mT.reshape(*A.shape[:-2], -1)


def unvec(a: Array, rows: int) -> Array:
    """Undo `vec`."""
    return a.reshape(*a.shape[:-1], -1, rows).mT


def outer(a: Array, b: Array) -> Array:
    """Return ab', for each row of a and the same row of b."""
    return a[..., :, None] * b[..., None, :]


def inverse_form(a: Array, A: Array) -> Array:
    """Return a' inv(A) a."""
    return np.vecdot(a, np.linalg.solve(A, a[..., None])[..., 0])


def squared_singular_values(A: Array) -> Array:
    """Return them largest first. The smaller Gram matrix gives them faster than the SVD does."""
    gram = A.mT @ A if A.shape[-1] < A.shape[-2] else A @ A.mT
    return np.maximum(np.linalg.eigvalsh(gram)[..., ::-1], 0)


def kron(A: Array, B: Array) -> Array:
    """Return the Kronecker product."""
    blocks = A[..., :, None, :, None] * B[..., None, :, None, :]
    return blocks.reshape(*A.shape[:-2], A.shape[-2] * B.shape[-2], -1)


def kron_sum(A: Array, B: Array) -> Array:
    """Return the sum over h of the Kronecker products of the square A[h] and B[h]."""
    (H, k, _), (*stack, _, p, _) = A.shape, B.shape
    sums = A.reshape(H, -1).T @ B.reshape(*stack, H, -1)
    return sums.reshape(*stack, k, k, p, p).swapaxes(-3, -2).reshape(*stack, k * p, -1)


def mean_square(pi: Array, A: Array) -> Array:
    """Return the sum over h of ``pi[h] * A[h] @ A[h]``, for symmetric matrices ``A[h]``."""
    stacked = (np.sqrt(pi)[:, None, None] * A).reshape(-1, A.shape[-1])
    return stacked.T @ stacked

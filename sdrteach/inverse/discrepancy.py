"""The nearest matrix of low rank in a weighted norm, for one matrix or a stack."""

import numpy as np

from ..core.types import Array

MAX_MOMENTS = 2_000  # entries of C: inverting their covariance takes time as the cube


def minimum_discrepancy(
    C: Array, V: Array, start: Array, tolerance: float = 1e-9, steps: int = 2_000
) -> tuple[Array, Array]:
    """Minimise vec(C - F)' V vec(C - F) over the matrices F of rank at most d.

    With F = BA', the problem is least squares in A for fixed B, and in B for fixed A. The two
    are solved in turn, so the discrepancy never rises. The minimum found may be a local one.

    Parameters
    ----------
    C
        The matrices, (..., p, K).
    V
        Positive definite weights, (..., pK, pK), in the order of the stacked columns of C.
    start
        A first B, (..., p, d), with orthonormal columns and 1 <= d <= min(p, K). The leading
        axes of ``V`` and ``start`` broadcast to those of ``C``.
    tolerance, steps
        Each matrix stops once no entry of its F moves by more than ``tolerance`` times the
        largest, or after ``steps`` rounds.

    Returns
    -------
    :
        An orthonormal basis B of the columns of F, and F.
    """
    *batch, p, K = C.shape
    C, V, B = (
        np.broadcast_to(a, (*batch, *a.shape[-2:])).reshape(-1, *a.shape[-2:])
        for a in (C, V, start)
    )
    target = (V @ C.mT.reshape(-1, K * p, 1)).reshape(-1, K, p)
    V = V.reshape(-1, K, p, K, p)
    V_transposed = V.transpose(0, 2, 1, 4, 3).copy()  # the same weights, for C'
    basis, F = B.copy(), np.zeros(C.shape)
    active = np.arange(len(C))
    for _ in range(steps):
        A = np.linalg.qr(_other_factor(B, V, target)).Q
        B = _other_factor(A, V_transposed, target.mT)
        fitted, B = B @ A.mT, np.linalg.qr(B).Q
        change = abs(fitted - F[active]).max(axis=(1, 2))
        basis[active], F[active] = B, fitted
        moving = change > tolerance * abs(fitted).max(axis=(1, 2))
        if not moving.any():
            break
        if not moving.all():
            active, B, V, V_transposed, target = (
                a[moving] for a in (active, B, V, V_transposed, target)
            )
    return basis.reshape(*batch, p, -1), F.reshape(*batch, p, K)


def _other_factor(B: Array, V: Array, target: Array) -> Array:
    """Solve the normal equations for A, whose design matrix is the Kronecker product of I and B."""
    count, K, p = target.shape
    VB = (V.reshape(count, -1, p) @ B).reshape(count, K, p, -1)
    normal = (B.mT[:, None] @ VB).reshape(count, -1, VB.shape[-1])
    A = np.linalg.solve(normal, (target @ B).reshape(count, -1, 1))
    return A.reshape(count, K, -1)

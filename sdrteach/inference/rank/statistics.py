"""Three squared distances from a p x K matrix to those of rank m. Each accepts stacks.

Multiplied by n, they are the statistics Lambda_1, Lambda_2 and Lambda_3 of Portier (2013).
"""

import numpy as np

from ...core.matrices import inverse_form, kron, squared_singular_values, vec
from ...core.types import Array
from ...inverse.discrepancy import minimum_discrepancy


def truncate(C: Array, m: int) -> Array:
    """Return the nearest matrix of rank m, in the Frobenius norm."""
    U, sigma, Vt = np.linalg.svd(C, full_matrices=False)
    return (U[..., :m] * sigma[..., None, :m]) @ Vt[..., :m, :]


def singular(C: Array, m: int) -> Array:
    """Return the sum of the squared singular values of C, without the m largest."""
    return squared_singular_values(C)[..., m:].sum(axis=-1)


def trailing(C: Array, Gamma: Array, m: int) -> tuple[Array, Array]:
    """Return z = vec(U0' C V0) and its covariance, for the trailing singular vectors U0, V0."""
    U, _, Vt = np.linalg.svd(C)
    U0, V0 = U[..., m:], Vt.mT[..., m:]
    L = kron(V0, U0)
    return vec(U0.mT @ C @ V0), L.mT @ Gamma @ L


def wald(C: Array, Gamma: Array, m: int) -> Array:
    """Return the squared length of the trailing part of C, in units of its own noise."""
    z, Omega = trailing(C, Gamma, m)
    return inverse_form(z, Omega)


def weighted_truncate(C: Array, V: Array, m: int) -> Array:
    """Return the nearest matrix of rank m in the norm weighted by V, starting from the SVD."""
    start = np.linalg.svd(C, full_matrices=False).U[..., :m]
    # A statistic is flat at its minimum, so a rough fit gives it to many digits.
    return (
        minimum_discrepancy(C, V, start, tolerance=1e-4, steps=200)[1] if m else 0 * C
    )


def discrepancy(C: Array, Gamma: Array, m: int) -> Array:
    """Return the least squared distance from C to rank m, in units of the noise of C."""
    Gamma_inverse = np.linalg.inv(Gamma)
    F = weighted_truncate(C, Gamma_inverse, m)
    gap = vec(C - F)
    return np.vecdot(gap, (Gamma_inverse @ gap[..., None])[..., 0])


def whole(C: Array, Gamma: Array, m: int) -> Array:
    """Return what both `wald` and `discrepancy` come to for m = 0, when nothing is fitted."""
    return inverse_form(vec(C), Gamma)

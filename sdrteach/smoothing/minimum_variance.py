"""Minimum average variance estimation."""

import numpy as np

from ..core.matrices import kron_sum, outer, unvec, vec
from ..core.progress import progress
from ..core.subspace import eigen, leading
from ..core.types import Array, Column, Table
from ..results import Reduction
from .gradients import local_gradients, opg_matrix
from .local import local_moments
from .sample import prepare

# From OPG's start, a few renewals of the slabs suffice, each with a few turns at the two problems.
RENEWALS, TURNS = 6, 2
BANDWIDTH = 0.85  # times n^(-1/(d + 4)). Set by simulation, a little below OPG's.


def mave_slopes(ZZ: Array, ZY: Array, eta: Array) -> Array:
    r"""Return the slopes :math:`c_j` on the scores (m x d), given the basis.

    ``ZZ[j]`` and ``ZY[j]`` are the weighted sums of products about the local means at anchor j.
    """
    return np.linalg.solve(eta.T @ ZZ @ eta, eta.T @ ZY)[:, :, 0]


def mave_basis(ZZ: Array, ZY: Array, c: Array, omega: Array) -> Array:
    r"""Return the best p x d basis, not yet orthonormal, given the slopes. It solves

    .. math:: \sum_j \omega_j \, (c_j c_j^\top \otimes ZZ_j) \operatorname{vec} \eta
              = \operatorname{vec} \sum_j \omega_j \, ZY_j \, c_j^\top .
    """
    left = kron_sum(omega[:, None, None] * outer(c, c), ZZ)
    right = vec((omega * ZY[:, :, 0].T) @ c)
    left += 1e-14 * (1 + left.trace()) * np.eye(len(left))  # if a slope is always 0
    return unvec(np.linalg.solve(left, right), rows=ZZ.shape[1])


def mave(X: Table, y: Column, dim: int) -> Reduction:
    r"""Estimate the central mean subspace by minimum average variance (Xia et al., 2002).

    The basis :math:`\eta`, with a plane :math:`(a_j, c_j)` at each anchor :math:`t_j`, minimises

    .. math:: \sum_j \sum_i w_{ij} \bigl(Y_i - a_j - c_j^\top \eta^\top (Z_i - t_j)\bigr)^2 ,

    where :math:`w_{ij}` is a Gaussian weight in :math:`\eta^\top (Z_i - t_j)`. Starting from
    :func:`opg`, it solves in turn for the planes and for :math:`\eta`, and renews the weights,
    a fixed number of times. The directions come in order of their mean squared slope.

    It needs no linearity condition. Its accuracy is only simulated, in
    :doc:`/notebooks/15_gradients`. It has the blind spots of :func:`opg`, and is usually a
    little more accurate.

    Parameters
    ----------
    X, y, dim
        As for :func:`opg`: X has any number of rows and at most 100 columns.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> X, y = sdr.datasets.concrete()
    >>> sdr.mave(X, y, dim=2).transform(X).shape
    (1030, 2)
    """
    sample = prepare("MAVE", X, y, dim)
    b, rho = local_gradients(sample, dim, refine=True)
    _, eta = leading(opg_matrix(b, rho), dim)
    h = BANDWIDTH * sample.data.n ** (-1 / (dim + 4))

    for _ in progress(range(RENEWALS), sample.method):
        local = local_moments(sample.Z, sample.Y, eta / h, sample.anchors)
        ZZ, ZY = local.penalised(b[:, :, None])
        weights = sample.shares / (1 + local.mass)
        for _ in range(TURNS):
            c = mave_slopes(ZZ, ZY, eta)
            B = mave_basis(ZZ, ZY, c, weights)
            eta = np.linalg.qr(B).Q
    return sample.result(eta @ eigen(opg_matrix(c @ B.T @ eta, rho))[1])

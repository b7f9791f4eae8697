"""The optimal first-order test functions."""

import numpy as np

from ..core.data import check_data
from ..core.moments import first_moments, in_blocks, slice_moments
from ..core.options import MAX_ITERATIONS, check_count, check_flag
from ..core.slices import require_means, slice_response
from ..core.subspace import leading
from ..core.types import Array, Column, Table
from ..core.whitening import Known
from ..results import Reduction
from .families import MAX_FUNCTIONS, contrasts
from .signal import FLOOR, squared_QZ
from .sir import sir_matrix


def of1_noise(Z: Array, J: Array, eta: Array, slopes: Array) -> Array:
    r"""Return :math:`\hat\Omega = \mathbb{E}_n[\lVert QZ \rVert^2 R R^\top]`.

    R is what is left of the functions J by their d x K ``slopes`` on the scores.
    """
    R = J - (Z @ eta) @ slopes
    return (R.T * squared_QZ(Z, eta)) @ R / len(Z)


def of1_matrix(C: Array, Omega: Array) -> Array:
    r"""Return :math:`C \Omega^{-1} C^\top`."""
    return C @ np.linalg.solve(Omega, C.T)


def of1(
    X: Table,
    y: Column,
    dim: int,
    *,
    slices: int | None = None,
    corrected: bool | None = None,
    iterations: int = 5,
    moments: Known = None,
) -> Reduction:
    r"""Estimate the central subspace by the optimal first-order functions (OF1; Portier, 2013).

    With :math:`J` the vector of slice indicators and :math:`C = \mathbb{E}_n[Z J^\top]`,

    .. math::

        M = C \, \Omega^{-1} C^\top, \qquad
        \Omega = \mathbb{E}_n\bigl[\lVert QZ \rVert^2 \, R R^\top\bigr] ,

    so that noisy slices count for less. In the thesis :math:`R = J`, which is proved to minimise
    the limiting error when the moments of X are known. When they are estimated, :math:`R` should
    be the residual of :math:`J` regressed on 1 and :math:`\eta^\top Z`. That this is then
    optimal is proved in :doc:`/notebooks/06_optimal_first_order`. :math:`Q` starts from
    SIR and is updated from :math:`M`. The result's ``weights`` are the H x dim values of the
    optimal functions.

    Parameters
    ----------
    X, y, dim, slices, moments
        As for :func:`sir`, with at most 100 slices or classes.
    corrected
        Whether :math:`R` is the residual. By default it is, unless ``moments`` are given.
        False gives the thesis's matrix.
    iterations
        The number of updates, at most 1,000.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> sdr.of1(*sdr.datasets.concrete(), dim=2, slices=5).weights.shape
    (5, 2)
    """
    data = check_data(X, y, dim)
    if corrected is not None:
        check_flag("corrected", corrected)
    check_count("iterations", iterations, most=MAX_ITERATIONS)
    cut = slice_response(data, slices, least=dim + 1)
    require_means(data, cut, dim, "OF1")
    if len(cut) > MAX_FUNCTIONS:
        raise data.y.refuse(
            f"has {len(cut)} slices or classes, and OF1 takes at most {MAX_FUNCTIONS}. Use sir."
        )
    corrected = moments is None if corrected is None else corrected

    sliced = slice_moments(data, cut, moments)
    Z = sliced.whitening(data.X)
    coding = contrasts(cut) if corrected else np.eye(len(cut))
    J = coding.take(cut.labels, axis=0)
    C, floor = first_moments(Z, J), FLOOR * (coding.T * sliced.pi) @ coding
    _, eta = leading(sir_matrix(sliced.pi, sliced.m), dim)
    for _ in range(iterations):
        slopes = eta.T @ C if corrected else np.zeros((dim, J.shape[1]))
        Omega = in_blocks(of1_noise, Z, J, eta=eta, slopes=slopes) + floor
        eigenvalues, eta = leading(of1_matrix(C, Omega), dim)
    weights = coding @ np.linalg.solve(Omega, C.T @ eta)
    return Reduction("OF1", data, sliced.whitening, eta, eigenvalues, weights)

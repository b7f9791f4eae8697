"""Estimators that compare the spreads of the slices: SAVE, SIR-II and directional regression."""

from collections.abc import Callable

import numpy as np

from ..core.data import check_data
from ..core.matrices import mean_square
from ..core.moments import SliceSpreads, slice_spreads
from ..core.slices import require_spreads, slice_response
from ..core.subspace import leading
from ..core.types import Array, Column, Table
from ..core.whitening import Known
from ..results import Reduction
from .sir import sir_matrix


def save_matrix(pi: Array, V: Array) -> Array:
    r"""Return :math:`\sum_h \pi_h (I - V_h)^2`."""
    identity = np.eye(V.shape[-1])
    return mean_square(pi, identity - V)


def sir2_matrix(pi: Array, V: Array) -> Array:
    r"""Return :math:`\sum_h \pi_h (V_h - \bar V)^2`."""
    V_bar = np.tensordot(pi, V, 1)  # the sum of pi[h] * V[h]
    return mean_square(pi, V - V_bar)


def dr_matrix(pi: Array, m: Array, S: Array) -> Array:
    r"""Return :math:`\sum_h \pi_h (S_h - I)^2`, plus two terms in SIR's matrix."""
    identity, M_sir = np.eye(S.shape[-1]), sir_matrix(pi, m)
    return mean_square(pi, S - identity) + M_sir @ M_sir + np.trace(M_sir) * M_sir


def save(
    X: Table, y: Column, dim: int, *, slices: int | None = None, moments: Known = None
) -> Reduction:
    r"""Estimate the central subspace by sliced average variance estimation (SAVE).

    With :math:`V_h` the covariance of the whitened predictors in slice :math:`h`, Cook and
    Weisberg (1991) take the leading eigenvectors of

    .. math:: M = \sum_{h=1}^H \pi_h \, (I - V_h)^2 .

    Under the linearity condition and constant conditional variance, the span of :math:`M` lies
    in the central subspace: see the proof in :doc:`/notebooks/07_second_moments`. SAVE sees
    symmetric links, but needs more rows than SIR for a monotone one, and outliers in X sway it.
    A rare 0/1 column can take the first direction although it has no effect: :func:`reduce` and
    :func:`tf2` resist this better.

    Parameters
    ----------
    X, y, moments
        As for :func:`sir`.
    dim
        The number of directions: at most p.
    slices
        The largest number of slices for a numerical response. By default it suits n and p.
        Slices, or classes, must hold at least p rows on average.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> X, y = sdr.datasets.wine()
    >>> sdr.save(X, y, dim=3).directions.shape
    (13, 3)
    """
    return from_spreads(
        "SAVE", lambda s: save_matrix(s.pi, s.V), X, y, dim, slices, moments
    )


def sir2(
    X: Table, y: Column, dim: int, *, slices: int | None = None, moments: Known = None
) -> Reduction:
    r"""Estimate the central subspace by SIR-II (Li, 1991).

    .. math:: M = \sum_{h=1}^H \pi_h \, (V_h - \bar V)^2, \qquad \bar V = \sum_h \pi_h V_h .

    It has the conditions and the guarantee of :func:`save`, proved in
    :doc:`/notebooks/07_second_moments`. It ignores the slice means, so it misses a direction in
    which all slices have the same spread, as for a linear link in normal data.

    Parameters
    ----------
    X, y, dim, slices, moments
        As for :func:`save`.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> sdr.sir2(*sdr.datasets.wine(), dim=1).method
    'SIR-II'
    """
    return from_spreads(
        "SIR-II", lambda s: sir2_matrix(s.pi, s.V), X, y, dim, slices, moments
    )


def dr(
    X: Table, y: Column, dim: int, *, slices: int | None = None, moments: Known = None
) -> Reduction:
    r"""Estimate the central subspace by directional regression (Li and Wang, 2007).

    With :math:`S_h` the second moment of the whitened predictors in slice :math:`h`,

    .. math::

        M = \sum_{h=1}^H \pi_h \, (S_h - I)^2 + M_{\text{SIR}}^2
            + \operatorname{tr}(M_{\text{SIR}}) \, M_{\text{SIR}} ,

    which is half of Li and Wang's matrix. It has the conditions and the guarantee of
    :func:`save`, proved in :doc:`/notebooks/07_second_moments`. In simulations it equals SAVE
    on symmetric links and does better on monotone ones. Like SAVE, it can be captured by outliers
    in X or by a rare 0/1 column.

    Parameters
    ----------
    X, y, dim, slices, moments
        As for :func:`save`.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> sdr.dr(*sdr.datasets.concrete(), dim=2).directions.shape
    (8, 2)
    """
    return from_spreads(
        "DR", lambda s: dr_matrix(s.pi, s.m, s.S), X, y, dim, slices, moments
    )


def from_spreads(
    method: str,
    matrix: Callable[[SliceSpreads], Array],
    X: Table,
    y: Column,
    dim: int,
    slices: int | None,
    moments: Known,
) -> Reduction:
    """Slice the response, and take the leading eigenvectors of a method's matrix."""
    data = check_data(X, y, dim)
    cut = slice_response(data, slices, order=2)
    require_spreads(data, cut, method)

    sliced = slice_spreads(data, cut, moments)
    eigenvalues, eta = leading(matrix(sliced), dim)
    return Reduction(method, data, sliced.whitening, eta, eigenvalues)

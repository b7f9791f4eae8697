"""Mixtures of a first-order and a second-order matrix."""

from collections.abc import Callable

import numpy as np

from ..core.moments import SliceSpreads
from ..core.options import check_choice, check_fraction
from ..core.types import Array, Column, Table
from ..core.whitening import Known
from ..results import Reduction
from .sir import sir_matrix
from .slice_covariances import from_spreads, save_matrix, sir2_matrix
from .tf2 import pooled_matrix

POWERS = {"sir": 1, "sir squared": 2}
SECOND: dict[str, Callable[[SliceSpreads], Array]] = {
    "save": lambda s: save_matrix(s.pi, s.V),
    "sir2": lambda s: sir2_matrix(s.pi, s.V),
    "tf2": lambda s: _about_medians(np.sqrt(s.pi)[:, None, None] * s.S),
}


def hybrid_matrix(w: float, M_1: Array, M_2: Array) -> Array:
    """Return the mixture of a first-order matrix and a second-order one."""
    return w * M_1 + (1 - w) * M_2


def hybrid(
    X: Table,
    y: Column,
    dim: int,
    *,
    weight: float = 0.5,
    first: str = "sir",
    second: str = "save",
    slices: int | None = None,
    moments: Known = None,
) -> Reduction:
    r"""Estimate the central subspace from first and second moments together.

    .. math:: M = w \, M_1 + (1 - w) \, M_2

    For :math:`0 < w < 1` the span of :math:`M` is the sum of the two spans, so it lies in the
    central subspace when both do. See :doc:`/notebooks/08_second_order`. No weight is proved
    to be best. Like :func:`save`, it can be captured by outliers in X or by a rare 0/1 column.

    Parameters
    ----------
    X, y, dim, slices, moments
        As for :func:`save`.
    weight
        The weight :math:`w` of the first-order matrix, from 0 to 1.
    first
        ``"sir"``, or ``"sir squared"`` for the square of SIR's matrix. With ``second="sir2"``,
        the square gives SIR-α (Li, 1991), where α is ``1 - weight``.
    second
        ``"save"``, ``"sir2"``, or ``"tf2"`` for :math:`\sum_h \pi_h (S_h - \lambda_h I)^2` with
        :math:`\lambda_h` the median eigenvalue of :math:`S_h`. The last needs only diagonal
        conditional variance, but also a subspace of dimension below p / 2.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> X, y = sdr.datasets.concrete()
    >>> sdr.hybrid(X, y, dim=2, first="sir squared", second="sir2").dim
    2
    """
    w = check_fraction("weight", weight)
    check_choice("first", first, POWERS)
    check_choice("second", second, SECOND)

    def matrix(sliced: SliceSpreads) -> Array:
        M_1 = np.linalg.matrix_power(sir_matrix(sliced.pi, sliced.m), POWERS[first])
        return hybrid_matrix(w, M_1, SECOND[second](sliced))

    return from_spreads("Hybrid", matrix, X, y, dim, slices, moments)


def _about_medians(M: Array) -> Array:
    return pooled_matrix(M, np.median(np.linalg.eigvalsh(M), axis=1))

"""A test of whether the regression function changes along a given direction."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.draws import batch_for, in_batches, signs
from ..core.options import check_count, listed
from ..core.predictors import Predictors
from ..core.rows import canonical_order
from ..core.subspace import complement, eigen
from ..core.tables import as_array, holds_numbers
from ..core.types import Array, Column, Seed, Table
from ..results import TestResult
from .anchors import choose_anchors
from .gradients import local_gradients, opg_matrix
from .kernels import window
from .local import local_linear
from .sample import AnchoredSample, prepare
from .semiparametric import bump_radius, inverse_density

CENTRES = 20  # of bumps: neighbouring ones overlap, so more would add little
# Bandwidths, in units of the usual power of n. By simulation, the level is best kept when y is
# smoothed more than usual and the bumps less, and their density estimate is twice as wide.
RESPONSE_WIDTH, BUMP_WIDTH, DENSITY_WIDTH = 1.5, 0.75, 2
NAME = "direction_test"


def largest_moment(xi: Array, a: Array) -> Array:
    r"""Return :math:`\max_t \lvert \sum_i \xi_i a_{it} \rvert / \sqrt{n}`. xi may be a stack."""
    return abs(xi @ a).max(axis=-1) / np.sqrt(len(a))


def direction_test(
    X: Table,
    y: Column,
    direction: ArrayLike | Hashable,
    *,
    draws: int = 999,
    rng: Seed = None,
) -> TestResult:
    r"""Test that the mean of y does not change when X moves along a direction :math:`\gamma`.

    Then :math:`\gamma` is orthogonal to the central mean subspace, and to every :math:`\eta_t`
    of :func:`sp`. The statistic is

    .. math:: \max_t \, \Bigl\lvert \frac{1}{\sqrt n} \sum_{i=1}^n r_i \, s_{it} \Bigr\rvert ,

    where :math:`r_i` and :math:`s_{it}` are what is left of :math:`Y_i` and of
    :math:`\gamma^\top \nabla \psi(X_i, t) / \hat f(X_i)` after smoothing each on the coordinates
    that stay fixed along :math:`\gamma`. Its null law comes from random signs on the :math:`r_i`.

    This repairs the test that follows Theorem 4.6 of Portier (2013). Its level is approximate,
    and only simulated: see :doc:`/notebooks/14_semiparametric`. At a nominal 5% it can reject
    up to about twice as often in small samples.

    Parameters
    ----------
    X, y
        As for :func:`sp`: at most 50,000 independent rows. Time grows like :math:`n^2 p^2`.
    direction
        One number for each column of X, in its units, or the name or position of a column to
        move alone. A Series is matched by name. It must be chosen before seeing the data.
    draws
        The number of sets of random signs.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> X, y = sdr.datasets.concrete()
    >>> sdr.direction_test(X, y, "age", rng=0).pvalue
    0.001
    """
    draws = check_count("draws", draws)
    sample = prepare(NAME, X, y, 1, all_pairs=True)
    gamma, words = _check_direction(sample.data.X, direction)
    g = gamma @ sample.whitening.W
    g /= abs(g).max()
    r, s = _residual_factors(sample, g / np.linalg.norm(g))
    order = canonical_order(sample.data, sample.Z)
    r, s, generator = r[order, 0], s[order], np.random.default_rng(rng)

    def null_draws(size: int) -> Array:
        return largest_moment(signs(generator, (size, len(r))) * r, s)

    return TestResult.from_draws(
        f"the mean of {sample.data.y.name} does not change with {words}.",
        "largest bump moment, random signs",
        float(largest_moment(r, s)),
        in_batches(null_draws, draws, batch_for(len(r))),
        "The level is approximate, and an effect on the spread alone goes unseen.",
    )


def _residual_factors(sample: AnchoredSample, g: Array) -> tuple[Array, Array]:
    """Return r, and s with a column for each bump, for a unit vector g.

    Smoothing both factors leaves a bias that is the product of two small ones. The response is
    smoothed on two indices found by OPG: if both fits leant on the same few neighbours, their
    errors would be correlated, and the signs would understate the variance.
    """
    n, p = sample.Z.shape
    across = complement(g[:, None])
    V = sample.Z @ across
    r, s = (
        D - V @ (V.T @ D / n) - D.mean(axis=0) for D in (sample.Y, _bumps(sample, g))
    )
    if r.std() < 1e-9:
        raise sample.data.y.refuse(
            "is an exact linear function that is constant along this direction, so the "
            "residuals are all zero. No test is needed."
        )
    if p > 1:
        d = min(2, p - 1)
        reduced = replace(sample, Z=V, Y=r, anchors=sample.anchors @ across)
        b, rho = local_gradients(reduced, d, refine=True)
        eta = eigen(opg_matrix(b, rho))[1][:, :d]
        r = _residuals(V @ eta, r, RESPONSE_WIDTH * n ** (-1 / (d + 4)))
        s = _residuals(V, s, BUMP_WIDTH * n ** (-1 / (p + 3)))
    return r, s


def _bumps(sample: AnchoredSample, g: Array) -> Array:
    """Return the slope along g of each bump at each row, divided by the density.

    The centres are rows of the inner half of the sample, and their projections onto the plane
    that g is normal to, from which a bump can reach both values of a 0/1 column.
    """
    Z, lengths = sample.Z, np.linalg.norm(sample.Z, axis=1)
    inner = lengths <= np.median(lengths) + 1e-9
    rows, _ = choose_anchors(Z[inner], sample.Y[inner], CENTRES)
    t = Z[inner][rows[: 2 * CENTRES]]
    t = np.vstack([t, t - np.outer(t @ g, g)])
    h0, w = bump_radius(Z), inverse_density(Z, widen=DENSITY_WIDTH, label=NAME)
    return (window(t / h0, Z / h0) * (Z @ g - (t @ g)[:, None]) * w / w.mean()).T


def _residuals(V: Array, Y: Array, h: float) -> Array:
    """Return the residuals of local linear regressions that each leave their own row out."""
    A, own = np.eye(V.shape[1]) / h, np.arange(len(V))
    return Y - local_linear(V, Y, A, V, leave_out=own, label=NAME).values


def _check_direction(X: Predictors, direction: Any) -> tuple[Array, str]:
    """Return the direction as p floats, and in words."""
    named = isinstance(direction, Hashable) and direction in list(X.names)
    if (
        named
        or isinstance(direction, str)
        or (isinstance(direction, Integral) and X.p > 1)
    ):
        direction = X.marked([direction])
    elif isinstance(direction, pd.Series) and X.columns is not None:
        if len(direction) != X.p or set(direction.index) != set(X.columns):
            raise ValueError(
                f"direction must be labelled {listed(X.columns)}. Relabel it, or pass a list."
            )
        direction = direction.reindex(list(X.columns))
    gamma = as_array(direction).ravel()
    if not (
        len(gamma) == X.p
        and holds_numbers(gamma)
        and not pd.isna(gamma).any()
        and 0 < abs(gamma := gamma.astype(float)).max() < np.inf
    ):
        raise ValueError(
            f"direction must be a column's name or position, or {X.p} finite numbers, not all zero."
        )
    if np.count_nonzero(gamma) == 1:
        return gamma, f"{X.describe(gamma != 0)}, the others held fixed"
    return gamma, f"a move along ({', '.join(f'{value:.3g}' for value in gamma)})"

"""Integrals from a sample, by dividing by an estimate of its density."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.data import require_same_index
from ..core.options import check_choice
from ..core.predictors import Predictors
from ..core.tables import as_array, holds_numbers
from ..core.types import Array, Column, Table
from .engine import kernel_sums
from .kernels import Kernel, product_kernel
from .normal_integral import bulk, centred, normal_integral
from .sample import require_few_rows

WEIGHTS = ("stabilised", "leave-in", "leave-one-out")
TINY = 1e-150  # a smaller density counts as zero: its square would underflow
BANDWIDTH = 2.5  # times the best power of n, for white points. Set by simulation.


def leave_one_out(sum_K: Array, sum_K2: Array, n: int) -> tuple[Array, Array]:
    """Return the densities f_i and their variances v_i, from the sums of K and K² over j ≠ i."""
    f = sum_K / (n - 1)
    v = (sum_K2 - (n - 1) * f**2) / ((n - 1) * (n - 2))
    return f, v


def stabilised_weights(f: Array, v: Array) -> Array:
    """Return 1 / (f + v / f) where f is positive, and zero elsewhere."""
    return np.divide(f, f**2 + v, out=np.zeros_like(f), where=f > TINY)


def weighted_integral(w: Array, phi: Array, n: int) -> float:
    r"""Return :math:`\hat J = n^{-1} \sum_i w_i \varphi(X_i)`. Zero terms may be left out."""
    return float(w @ phi / n)


def kernel_integral(
    X: Table,
    values: Column,
    *,
    weights: str = "stabilised",
    bandwidth: ArrayLike | None = None,
    order: int = 4,
) -> float:
    r"""Estimate the integral of a function from its values at random points (Portier, 2013).

    .. math:: \int \varphi(x) \, dx \approx \frac1n \sum_{i=1}^n \frac{\varphi(X_i)}{\hat f(X_i)}

    where :math:`\hat f` is a kernel estimate of the density of the points. If :math:`\varphi` is
    smooth and vanishes wherever the density is small or rough, and the order exceeds p, this
    converges faster than dividing by the true density. :doc:`/notebooks/13_integrals` proves so
    for a bandwidth fixed in advance; the automatic one is only simulated.

    The gain is large in one or two dimensions, and gone by four. The estimate is biased if the
    density jumps where :math:`\varphi` is not zero. It is too low if :math:`\varphi` reaches
    where points are few or none. Nothing checks for this in one or two dimensions, and only a
    loose check does in three, below 500 rows.

    From three dimensions on, the points may be too sparse for the automatic bandwidth. Then
    :math:`\hat f` comes from a fitted normal law, whatever ``weights`` is, and the error is about
    that of dividing by the true density. A ``ValueError`` is raised instead if the points do not
    look normal, or if the sum rests on few points or on the outermost. These checks are
    supported by simulation only: a departure too slight to detect can double or treble the error.

    Parameters
    ----------
    X
        The points: at most 50,000 rows, drawn independently from a density. Time grows like
        :math:`n^2 p`.
    values
        The integrand at each row of X.
    weights
        What stands for :math:`1 / \hat f(X_i)`. With :math:`f_i` the estimate from the other
        points and :math:`v_i` its estimated variance, ``"stabilised"`` is
        :math:`f_i / (f_i^2 + v_i)` and ``"leave-one-out"`` is :math:`1 / f_i`. ``"leave-in"``
        counts the point itself, as the thesis does. A point whose estimated density is not
        positive gets weight zero.
    bandwidth
        The half-width of the kernel in the units of X: one number, or one for each column. By
        default the points are whitened, without regard to outliers, and the half-width is
        :math:`2.5 \, n^{-1/(\text{order} + p)}`, and no point stands for more volume than its
        kernel covers. A given bandwidth always gives the kernel estimate, unchecked.
    order
        The order of the product kernel, at most 21.

    Examples
    --------
    >>> import numpy as np
    >>> import sdrteach as sdr
    >>> x = np.random.default_rng(0).normal(size=1000)
    >>> round(sdr.kernel_integral(x, np.maximum(1 - abs(x), 0)), 2)
    1.0
    """
    check_choice("weights", weights, WEIGHTS)
    kernel = product_kernel(order)
    points, phi = _check_points(X, values)
    U, volume = _in_bandwidths(points, bandwidth, order)

    rows = np.flatnonzero(phi)  # elsewhere the density is not needed
    f, v, left_in = densities(kernel, U, rows)
    w = stabilised_weights(
        left_in if weights == "leave-in" else f, v * (weights == "stabilised")
    )
    if bandwidth is None:
        if _too_sparse(points, phi[rows], f, v, left_in):
            return normal_integral(points, phi)
        w = w.clip(max=points.n * 2.0**points.p)  # the kernel covers a volume 2^p
    return weighted_integral(volume * w, phi[rows], points.n)


def densities(kernel: Kernel, U: Array, rows: Array) -> tuple[Array, Array, Array]:
    """Estimate the density of U at some of its rows, with bandwidth one.

    Returns the estimate from the other rows, its variance, and the estimate from all rows.
    """
    n = len(U)
    sums, squares = kernel_sums(
        kernel, U, U[rows], leave_out=rows, squares=True, label="Integral"
    ).T
    return *leave_one_out(sums, squares, n), (sums + kernel(U[:1], U[:1])[0]) / n


def _check_points(X: Table, values: Column) -> tuple[Predictors, Array]:
    """Return the points, and the integrand as floats. Unlike a response, it may be constant."""
    points, phi = Predictors(X), as_array(values)
    require_few_rows(points.n, "kernel_integral", "average the integrals from several")
    if phi.shape not in [(points.n,), (points.n, 1)]:
        raise ValueError(
            f"X has {points.n} rows, but values has shape {phi.shape}. "
            "Pass one value of the integrand for each row of X."
        )
    phi = phi.ravel()
    if (
        pd.isna(phi).any()
        or not holds_numbers(phi)
        or np.isinf(phi.astype(float)).any()
    ):
        raise ValueError(
            "values has missing or infinite entries, or ones that are not real numbers. "
            "Pass a finite number for each row, and zero outside the region of integration."
        )
    require_same_index(X, values, "values")
    if points.n < points.p + 2:
        raise ValueError(
            f"X has {points.n} rows, too few to estimate a density. "
            f"Pass at least {points.p + 2}."
        )
    points.require_finite()
    return points, phi.astype(float)


def _in_bandwidths(
    points: Predictors, bandwidth: ArrayLike | None, order: int
) -> tuple[Array, float]:
    """Return coordinates in which the bandwidth is one, and the volume of their unit cube."""
    n, p = points.n, points.p
    X = centred(points)
    if bandwidth is None:
        W = bulk(points, X)[1].W / (BANDWIDTH * n ** (-1 / (order + p)))
        return X @ W, float(np.exp(-np.linalg.slogdet(W)[1]))
    h = np.atleast_1d(bandwidth)
    if (
        h.dtype.kind not in "iuf"
        or h.shape not in [(1,), (p,)]
        or not (np.isfinite(h) & (h > 0)).all()
    ):
        raise ValueError(
            f"bandwidth must be a positive number, or one for each column of X, not {bandwidth!r}."
        )
    return X / h, float(np.broadcast_to(h, p).prod(dtype=float))


def _too_sparse(
    points: Predictors, phi: Array, f: Array, v: Array, left_in: Array
) -> bool:
    """Say whether noise in the density takes too much of the integral's weight away.

    Up to two dimensions the kernel is always kept. Small samples in three are allowed more
    noise, which is usual there even for an integrand well inside the cloud.
    """
    n, p = points.n, points.p
    shares = abs(phi) / left_in.clip(min=1 / n)
    kept = f * stabilised_weights(f, v)
    least = 0.5 if p == 3 and n < 500 else 0.8
    return p > 2 and bool(shares @ kept < least * shares.sum())

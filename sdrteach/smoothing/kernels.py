"""Kernels. Each takes m anchors and n points, in rows, and returns the m x n weights."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import comb, gamma, pi, prod
from typing import TypeAlias

import numpy as np

from ..core.options import check_count
from ..core.types import Array

Kernel: TypeAlias = Callable[[Array, Array], Array]

MAX_ORDER = 21  # the polynomials lose digits to rounding as the order grows


def gaussian(anchors: Array, points: Array) -> Array:
    r"""Return :math:`\exp(-\lVert u - t \rVert^2 / 2)`, but no less than :math:`e^{-60}`.

    The floor gives every anchor some weight, and avoids the slow arithmetic of tiny numbers.
    """
    exponent = _closeness(anchors, points, 0.5)
    return np.exp(exponent.clip(-60, 0, out=exponent), out=exponent)


def window(anchors: Array, points: Array) -> Array:
    r"""Return :math:`(1 - \lVert u - t \rVert^2)_+`."""
    weights = _closeness(anchors, points, 1, top=1)
    return weights.clip(0, 1, out=weights)


def product_kernel(order: int) -> Kernel:
    r"""Return the kernel :math:`\prod_k K(u_k - t_k)` of the given order, in any dimension.

    :math:`K` is the even polynomial on :math:`[-1, 1]` of least degree that vanishes at both
    ends, has mass one, and has moments zero from the first to number ``order - 1``. It solves
    (C.5) of Portier (2013), with the first right-hand side halved. An odd order gives the kernel
    of the next even one. See :doc:`/notebooks/13_integrals`.

    Examples
    --------
    >>> import numpy as np
    >>> product_kernel(2)(np.zeros((1, 1)), np.array([[0.0], [0.5], [2.0]])).tolist()
    [[0.75, 0.5625, 0.0]]
    """
    # In s = x^2, the moment of degree 2k is the integral of s^(k - 1/2) K over [0, 1].
    profile = _profile(*[Fraction(2 * k + 1, 2) for k in range(_conditions(order))])

    def kernel(anchors: Array, points: Array) -> Array:
        weights = np.ones((len(anchors), len(points)))
        for t, u in zip(anchors.T, points.T.copy(), strict=True):
            s = u - t[:, None]
            s.clip(-1, 1, out=s)
            s *= s
            weights *= _horner(profile, np.subtract(1, s, out=s))
        return weights

    return kernel


def radial_kernel(order: int, p: int) -> Kernel:
    r"""Return the kernel :math:`K(\lVert u - t \rVert)` of the given order in p dimensions.

    :math:`K` is the polynomial on :math:`[0, 1]` that solves (C.7) of Portier (2013). The order
    is at most 21. See :doc:`/notebooks/13_integrals`.

    Examples
    --------
    >>> import numpy as np
    >>> radial_kernel(2, p=1)(np.zeros((1, 1)), np.array([[0.0], [0.5], [2.0]])).tolist()
    [[1.0, 0.5, 0.0]]
    """
    p = check_count("p", p)
    sphere = 2 * pi ** (p / 2) / gamma(p / 2)
    profile = (
        _profile(*[Fraction(p + 2 * k) for k in range(_conditions(order))]) / sphere
    )

    def kernel(anchors: Array, points: Array) -> Array:
        from scipy.spatial.distance import cdist  # exact at zero, where K has a corner

        return _horner(profile, 1 - cdist(anchors, points).clip(0, 1))

    return kernel


def _conditions(order: int) -> int:
    """Return the number of even moments that a kernel of this order prescribes."""
    if check_count("order", order) > MAX_ORDER:
        raise ValueError(
            f"A kernel of order {order} cannot be evaluated accurately. "
            f"Use an order of at most {MAX_ORDER}."
        )
    return (int(order) + 1) // 2


@cache
def _profile(*exponents: Fraction) -> Array:
    """Return the coefficients of K in the powers of 1 - s, from the first power upwards.

    Over [0, 1], s^(a - 1) K(s) integrates to one for the first exponent a, and to zero for the
    others. For K = sum of c_l s^l that integral is the sum of c_l / (a + l): a rational function
    of a whose zeros and poles are known. The c_l are its residues, found in exact fractions
    because the linear system is too ill-conditioned for floating point. Powers of 1 - s then
    keep their digits near the edge, where most of a ball's volume lies.
    """
    first, *zeros = exponents
    powers = range(len(exponents) + 1)
    scale = prod(first + k for k in powers) / Fraction(prod(first - a for a in zeros))
    c = [
        scale * prod(-k - a for a in zeros) / prod(j - k for j in powers if j != k)
        for k in powers
    ]
    about_one = [(-1) ** j * sum(comb(k, j) * c[k] for k in powers) for j in powers]
    return np.array(about_one[1:], dtype=float)


def _horner(coefficients: Array, x: Array) -> Array:
    """Evaluate a polynomial without a constant term, with no temporary arrays."""
    value = coefficients[-1] * x
    for coefficient in coefficients[-2::-1]:
        value += coefficient
        value *= x
    return value


def _closeness(anchors: Array, points: Array, rate: float, top: float = 0) -> Array:
    """Return ``top - rate * |u - t|^2`` for every pair, by one matrix product."""
    left = np.ones((len(anchors), anchors.shape[1] + 2))
    right = np.ones((anchors.shape[1] + 2, len(points)))
    left[:, 2:], right[2:] = 2 * rate * anchors, points.T
    left[:, 0] = top - rate * np.einsum("ij,ij->i", anchors, anchors)
    right[1] = -rate * np.einsum("ij,ij->i", points, points)
    return left @ right

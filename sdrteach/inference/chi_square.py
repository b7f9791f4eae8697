"""Approximations to the law of a weighted sum of chi-square variables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.options import check_choice
from ..core.tables import as_floats
from ..core.types import Array


@dataclass(frozen=True)
class Law:
    """The law of ``scale`` times a chi-square variable, or an F variable given two ``df``.

    SciPy's frozen laws would do, but making one takes longer than the rest of a test.
    """

    df: tuple[float, ...]
    scale: float = 1.0

    def sf(self, x: ArrayLike) -> Any:
        """Return the probability of exceeding ``x``."""
        from scipy.special import chdtrc, fdtrc  # a tenth of the time of scipy.stats

        tail = chdtrc if len(self.df) == 1 else fdtrc
        return tail(*self.df, np.maximum(x, 0) / self.scale)

    def isf(self, q: ArrayLike) -> Any:
        """Return the value that is exceeded with probability ``q``."""
        return self._family().isf(q, *self.df, scale=self.scale)

    def pdf(self, x: ArrayLike) -> Any:
        """Return the density at ``x``."""
        return self._family().pdf(x, *self.df, scale=self.scale)

    def _family(self) -> Any:
        from scipy.stats import chi2, f

        return chi2 if len(self.df) == 1 else f


def rescaled(omega: Array) -> Law:
    """Match the mean with a multiple of a chi-square that has one degree for each weight."""
    t1, s = omega.sum(), len(omega)
    return Law(df=(s,), scale=t1 / s)


def adjusted(omega: Array) -> Law:
    """Match the mean and the variance with a multiple of a chi-square."""
    t1, t2 = omega.sum(), (omega**2).sum()
    return Law(df=(t1**2 / t2,), scale=t2 / t1)


def wood(omega: Array) -> Law:
    """Match the first three cumulants with a multiple of an F variable (Wood, 1989)."""
    k1, k2, k3 = omega.sum(), 2 * (omega**2).sum(), 8 * (omega**3).sum()
    a = 4 * k1 * k2**2 + k3 * (k2 - k1**2)
    b = k1 * k3 - 2 * k2**2
    if a <= 0 or b <= 1e-8 * k2**2:  # no F law fits, or the weights are equal
        return adjusted(omega)
    a1 = 2 * k1 * (k3 * k1 + k1**2 * k2 - k2**2) / a
    a2 = 3 + 2 * k2 * (k2 + k1**2) / b
    return Law(df=(2 * a1, 2 * a2), scale=a1 * a / (a2 * b))


APPROXIMATIONS = {"wood": wood, "rescaled": rescaled, "adjusted": adjusted}


def weighted_chi2(weights: ArrayLike, approximation: str = "wood") -> Law:
    r"""Approximate the law of a weighted sum of independent chi-square variables.

    .. math:: \sum_{k=1}^s \omega_k \xi_k, \qquad \xi_k \sim \chi^2_1

    This is the limit law of the first rank statistic: see :doc:`/notebooks/10_rank`. Each
    approximation is exact for equal weights. Otherwise its accuracy is only simulated.

    Parameters
    ----------
    weights
        The :math:`\omega_k`: none negative, and not all zero.
    approximation
        ``"rescaled"`` matches the mean, ``"adjusted"`` also the variance (both from Bentler and
        Xie, 2000), and ``"wood"`` also the skewness. ``"rescaled"`` has a degree of freedom for
        every weight, even a zero, so padding the weights with zeros thins its tail.

    Returns
    -------
    :
        A law with the methods ``sf``, ``isf`` and ``pdf``, as in SciPy.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> print(f"{sdr.weighted_chi2([3, 1, 1]).sf(15):.2f}")
    0.04
    """
    check_choice("approximation", approximation, APPROXIMATIONS)
    omega = as_floats(weights).ravel()
    if not (np.isfinite(omega).all() and (omega >= 0).all() and omega.any()):
        raise ValueError("weights must be finite, none negative, and not all zero.")
    unit = float(omega.max())  # the eighth powers of raw weights could overflow
    law = APPROXIMATIONS[approximation](omega / unit)
    return Law(law.df, law.scale * unit)

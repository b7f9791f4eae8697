"""Integrals from points too sparse for a kernel, by dividing by a normal law of their bulk."""

from math import lgamma, log, pi

import numpy as np

from ..core.subspace import eigen
from ..core.types import Array
from ..core.whitening import Whitening

# Variances, relative to the integrand's: the second lets the shape vary.
BELLS = 1, 0.6
# From variance 1 on, a bell's ratio to the density has no bound. So bells are no wider than this,
# and an integrand clearly wider than the cloud gets none.
WIDEST = 0.8


def normal_integral(X: Array, phi: Array, inside: Array, fit: Whitening) -> float:
    """Divide by the normal law that was fitted to the rows ``inside`` the bulk, or refuse.

    The divisor is the exact density of one normal point given the sample's mean and covariance.
    The fitted normal density itself is too high at the points that it was fitted to.
    """
    shape, X = X.shape, X[inside] - fit.mean
    (n, p), Z = X.shape, X @ fit.W
    squares = np.vecdot(Z, Z)
    if n < max(10 * p, 100):
        raise _sparse_error(shape, "the points are too few to check a normal law")
    if n < 0.99 * shape[0] or not _looks_normal(X, squares):
        raise _sparse_error(shape, "the points do not look normal")

    log_f = (n - p - 3) / 2 * np.log1p(-squares / (n - 1))
    log_f += lgamma((n - 1) / 2) - lgamma((n - p - 1) / 2) - p / 2 * log(pi * (n - 1))
    terms = phi[inside] * np.exp(-log_f - np.linalg.slogdet(fit.W)[1])

    total = abs(terms).sum()
    shares = abs(terms) / total if total > 1e-150 else np.zeros(n)
    outermost = squares > np.quantile(squares, 0.95)
    if not 0 < shares @ shares < 1 / 30 or shares[outermost].sum() > 1 / 4:
        raise _sparse_error(shape, "the integral rests on a few, or on the outermost")

    errors = np.exp(_log_bells(Z, shares) - log_f) - 1
    return float(np.linalg.lstsq(np.c_[np.ones(n), errors.T], terms)[0][0])


def _log_bells(Z: Array, shares: Array) -> Array:
    """Return, in rows, the logarithms of round normal densities that resemble the integrand.

    Their integrals are known, so regressing on their errors removes most of the error that a law
    not quite normal causes. Each point is left out of the centre, which it would otherwise attract.
    """
    offsets = (Z - shares @ Z) / (1 - shares[:, None])
    squares, p = np.vecdot(offsets, offsets), Z.shape[1]
    spread = shares @ squares / p
    variances = min(spread, WIDEST) * np.array(BELLS if spread < 1.1 else [])[:, None]
    return np.asarray(-squares / (2 * variances) - p / 2 * np.log(2 * pi * variances))


def _looks_normal(X: Array, squares: Array) -> bool:
    """Check centred points, given their whitened squared lengths. Few normal samples fail.

    The mean fourth power of the lengths (Mardia's kurtosis) must be near its known value, and
    the distribution function near the normal one along each column and each principal axis.
    """
    from scipy.special import ndtr  # slow to import

    n, p = X.shape
    excess = np.mean(squares**2) - p * (p + 2) * (n - 1) / (n + 1)
    X = X / X.std(axis=0)
    views = np.c_[X, X @ eigen(X.T @ X)[1]]
    levels = ndtr(np.sort(views / views.std(axis=0), axis=0))
    gap = abs(levels.T - (np.arange(n) + 0.5) / n).max()
    return bool(abs(excess) < 3.5 * np.sqrt(8 * p * (p + 2) / n) and gap < 1.4 / n**0.5)


def _sparse_error(shape: tuple[int, ...], cause: str) -> ValueError:
    """Return the refusal, given the reason why a normal law cannot stand in for the kernel."""
    return ValueError(
        f"A cloud of {shape[0]} points is too sparse to estimate its density in {shape[1]} "
        f"dimensions where the integrand lies, and {cause}. Use more points or fewer dimensions, "
        "or average values / density if the density is known."
    )

"""Where the descent starts. The loss has local minima, so a few good guesses matter."""

import numpy as np
from numpy.random import Generator

from ..core.subspace import complement, eigen
from ..core.types import Array
from .composite import Composite, FeatureSample

SCANNED, KEPT = 400, 3  # random directions that are tried, and that go on to a descent
# Of the step function: they span 2.4 standard deviations each way.
BINS, PER_SD = 12, 2.5
PRIOR_ROWS = 3  # shrink each step, so that a nearly empty bin gains little
SAME = 0.9  # the cosine above which two directions would descend to the same place


def by_moments(sample: FeatureSample, A: Array, residuals: Array) -> Array:
    """Return an orthonormal basis of the directions outside A, the most promising first.

    A direction is promising if the residuals slope or curve along it, or twist between it and A.
    """
    F, q = sample.F, len(A)
    outside = complement(A)
    weights = np.exp(-np.sum(F**2, axis=0) / (2 * q))  # outlying rows count for little
    weighted = weights * (residuals - np.average(residuals, weights=weights))
    Z = outside.T @ F
    slope, twist = Z @ weighted, (Z * weighted) @ (F.T @ A)
    curve = (Z * weighted) @ Z.T
    V = outside @ eigen(np.outer(slope, slope) + twist @ twist.T + curve @ curve / 2)[1]
    return V * np.where(V.T @ (F @ sample.y) < 0, -1, 1)


def by_scanning(
    sample: FeatureSample, axes: Array, residuals: Array, rng: Generator
) -> Array:
    """Return the few random directions along which a step function fits the residuals best.

    This finds links that oscillate too fast for moments to see. The directions are drawn in
    ``axes`` that the data define, so they do not depend on the order or units of the columns.
    """
    directions = rng.standard_normal((SCANNED, axes.shape[1])) @ axes.T
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    gains = np.empty(SCANNED)
    for k, direction in enumerate(directions):
        bins = (PER_SD * direction @ sample.F + BINS / 2).clip(0, BINS - 1).astype(int)
        gains[k] = np.sum(
            np.bincount(bins, residuals) ** 2 / (np.bincount(bins) + PRIOR_ROWS)
        )
    best = np.empty((KEPT, len(axes)))
    for k in range(KEPT):
        best[k] = directions[gains.argmax()]
        gains[abs(directions @ best[k]) > SAME] = -1  # the next must point elsewhere
    return best


def from_above(fit: Composite) -> list[Array]:
    """Return starts with one index fewer: the steepest directions, and each index left out."""
    span, coordinates = np.linalg.qr(fit.A)
    gradient = coordinates @ fit.sieve.gradient(
        fit.u, fit.sieve(fit.u), fit.coefficients
    )
    steepest = span @ eigen(gradient @ gradient.T)[1][:, :-1]
    return [steepest, *(np.delete(fit.A, i, axis=1) for i in range(fit.sieve.dim))]


def turned(A: Array) -> Array:
    """Return the sum and difference of two indices: the same plane, on other axes."""
    return A @ [[1, 1], [1, -1]]

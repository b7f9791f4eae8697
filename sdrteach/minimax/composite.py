"""Least squares over the composite functions g(A'F(x))."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.types import Array
from .sieve import Sieve

EXACT = 1e-6  # risks below this share of the variance all count as a perfect fit


def link_coefficients(Phi: Array, y: Array, ridge: Array) -> tuple[Array, Array]:
    """Return the c that minimises ``|y - c @ Phi|² + ridge @ c²``, and the matrix of its equations.

    ``Phi`` has a row for each term of the sieve, and a column for each observation.
    """
    gram = Phi @ Phi.T + np.diag(ridge)
    return np.linalg.solve(gram, Phi @ y), gram


@dataclass(frozen=True)
class FeatureSample:
    """The training data: whitened features ``F`` (q x n), and the standardised response ``y``.

    ``copies`` says how often each row occurs.
    """

    F: Array
    y: Array
    copies: Array

    @cached_property
    def n(self) -> int:
        """The number of rows, not counting copies."""
        return round(np.sum(1 / self.copies))


class Composite:
    """The best link in a sieve, for the indices u = A'F. The columns of A get length one."""

    def __init__(self, sample: FeatureSample, A: Array, size: int) -> None:
        self.sample, self.A = sample, A / np.linalg.norm(A, axis=0)
        self.sieve = Sieve(A.shape[1], size)
        self.u = self.A.T @ sample.F
        terms = self.sieve(self.u)
        self.coefficients, self.gram = link_coefficients(
            terms, sample.y, self.sieve.ridge
        )
        self.residuals = sample.y - self.coefficients @ terms
        self.risk = float(np.mean(self.residuals**2))
        self.loss = self.risk + self.sieve.ridge @ self.coefficients**2 / len(sample.y)

    @cached_property
    def errors(self) -> Array:
        """The squared error at each row, of the link fitted without that row and its copies.

        A saw every row, so the errors are raised by Akaike's factor for its free entries.
        """
        y, (q, dim) = self.sample.y, self.A.shape
        Q = np.linalg.inv(np.linalg.cholesky(self.gram)) @ self.sieve(self.u)
        leverage = self.sample.copies * np.einsum("ji,ji->i", Q, Q)
        predicted = y - self.residuals / np.maximum(1 - leverage, 1e-9)
        squares = (y - predicted.clip(y.min(), y.max())) ** 2 + EXACT
        return squares * np.exp(2 * dim * (q - 1) / self.sample.n)

    @property
    def criterion(self) -> float:
        """What the search minimises: the mean of ``errors`` on a log scale, plus the terms."""
        return float(self.sample.n * np.log(self.errors.mean()) + len(self.gram))


def nested_risks(fits: list[Composite]) -> Array:
    """Return the least risk in each class: the class of a dimension holds those below it."""
    return np.minimum.accumulate([fit.risk for fit in fits])


def descend(fit: Composite, steps: int) -> Composite:
    """Turn the indices by damped Gauss-Newton steps, keeping those that lower the loss."""
    F, n = fit.sample.F, fit.sample.n
    # Levenberg and Marquardt's scheme: a failed step raises the damping, and a good one lowers it.
    damping = 1e-3
    for _ in range(steps):
        terms = fit.sieve(fit.u)
        gradient = fit.sieve.gradient(fit.u, terms, fit.coefficients)
        # How the fitted values move with A, less what a change of link could do as well.
        across = F - fit.A.T[:, :, None] * fit.u[:, None]
        J = (gradient[:, None] * across).reshape(fit.A.size, -1)
        shared = terms @ J.T
        H = J @ J.T - shared.T @ np.linalg.solve(fit.gram, shared)
        unit = (np.trace(H) / len(H) + EXACT) * np.eye(len(H))
        for _ in range(5):
            step = np.linalg.solve(H + damping * unit, J @ fit.residuals)
            A = fit.A + step.reshape(-1, len(F)).T
            moved = Composite(fit.sample, A, fit.sieve.size)
            if moved.loss < fit.loss:
                break
            damping = max(10 * damping, 0.03)
        else:
            break
        gain = n * (fit.loss - moved.loss) / (moved.loss + EXACT)
        fit, damping = moved, max(damping / 5, 1e-6)
        if gain < 0.5:  # less than fitting one more parameter to noise would gain
            break
    return fit

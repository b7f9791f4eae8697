"""Least squares over the composite functions g(A'F(x))."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.types import Array
from .sieve import Sieve

EXACT = 1e-6  # risks below this share of the variance all count as a perfect fit
# The degrees of freedom that it costs to tilt a curved link's index out of the span. The search
# keeps the best of many local minima, and so fits more noise than a slope would. With few rows,
# this value matches the error of a strong fit on fresh rows. A weak fit has more minima to choose
# from, so one index also pays the share of the variance that the fit leaves.
SEARCH = 1.5


def link_coefficients(Phi: Array, y: Array, ridge: Array) -> tuple[Array, Array]:
    """Return the c that minimises ``|y - c @ Phi|² + ridge @ c²``, and the matrix of its equations.

    ``Phi`` has a row for each term of the sieve, and a column for each observation.
    """
    gram = Phi @ Phi.T + np.diag(ridge)
    return np.linalg.solve(gram, Phi @ y), gram


def left_out_residuals(Q: Array, residuals: Array) -> Array:
    """Return the residuals that each unit would have if it were left out: (I - QQ')⁻¹ r.

    ``residuals`` is units x rows, and ``Q`` is units x rows x terms, so that QQ' is a unit's
    block of the hat matrix.
    """
    r, Qt, (rows, terms) = residuals[..., None], Q.swapaxes(1, 2), Q.shape[1:]
    one = 1 + 1e-9  # in case a unit alone decides a coefficient
    if rows == 1:
        return residuals / (one - np.vecdot(Q, Q))
    if rows <= terms:
        return np.linalg.solve(one * np.eye(rows) - Q @ Qt, r)[..., 0]
    # Woodbury's identity gives the same from a smaller system.
    return (r + Q @ np.linalg.solve(one * np.eye(terms) - Qt @ Q, Qt @ r))[..., 0]


@dataclass(frozen=True)
class FeatureSample:
    """The training data: whitened features ``F`` (q x n), and the standardised response ``y``.

    If rows are related, ``unit`` numbers the independent unit of each, from 0.
    """

    F: Array
    y: Array
    unit: Array | None = None

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.y)

    @cached_property
    def blocks(self) -> list[Array]:
        """For each size of unit, the positions of their rows: one line for each unit."""
        if self.unit is None:
            return [np.arange(self.n)[:, None]]
        size = np.bincount(self.unit)[self.unit]
        order = np.lexsort((self.unit, size))
        return [order[size[order] == s].reshape(-1, s) for s in np.unique(size)]

    @cached_property
    def bounds(self) -> list[Array]:
        """For each row, the least and the greatest response in the other units."""
        unit = np.arange(self.n) if self.unit is None else self.unit
        bounds = []
        for end in np.argmin, np.argmax:
            holder = unit == unit[end(self.y)]
            others = self.y[~holder]
            bounds.append(np.where(holder, others[end(others)], self.y[end(self.y)]))
        return bounds

    def worth(self, residuals: Array) -> float:
        """Return how many independent rows would fix a slope as well, given this noise."""
        if self.unit is None:
            return self.n
        scores = (self.F * residuals).T
        alone = np.sum(scores**2)
        together = sum(np.sum(scores[rows].sum(axis=1) ** 2) for rows in self.blocks)
        return float(self.n * alone / together) if together > alone else self.n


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
    def _left_out(self) -> Array:
        """The residual at each row, of the link that is fitted without that row's unit."""
        y, left_out = self.sample.y, np.empty(self.sample.n)
        Q = self.sieve(self.u).T @ np.linalg.inv(np.linalg.cholesky(self.gram)).T
        for rows in self.sample.blocks:
            left_out[rows] = left_out_residuals(Q[rows], self.residuals[rows])
        return y - (y - left_out).clip(y.min(), y.max())

    @cached_property
    def worth(self) -> float:
        """The number of independent rows that the sample is worth to this fit."""
        return self.sample.worth(self._left_out)

    @property
    def spare(self) -> float:
        """The degrees of freedom that remain once the link and A are paid for."""
        (q, dim), size = self.A.shape, self.sieve.size
        if size <= 1:  # a constant, or a linear regression with dim slopes in the link
            cost = size * (q - dim)
        else:  # turning the indices within their span does nothing to a quadratic
            cost = (SEARCH * dim + self.risk) * (q - dim) + (size > 2) * dim * (dim - 1)
        return self.worth - len(self.gram) - cost

    @cached_property
    def errors(self) -> Array:
        """The squared error at each row, of the link that is fitted without that row's unit.

        A saw every row, so the errors are raised as in generalised cross-validation. If nothing
        is left to judge the fit by, they are the largest that a prediction could make.
        """
        y = self.sample.y
        if self.spare < 1:
            return np.maximum(y - y.min(), y.max() - y) ** 2
        factor = ((self.worth - len(self.gram)) / self.spare) ** 2
        return (self._left_out**2 + EXACT) * factor

    @property
    def expected_error(self) -> float:
        """The mean of ``errors``, plus the cost of never predicting beyond the responses seen.

        That cost is much the same for all fits, so it would only blur their comparison.
        """
        y, r = self.sample.y, self._left_out
        held = y - (y - r).clip(*self.sample.bounds)
        return float(self.errors.mean() + np.mean(held**2 - r**2))

    @property
    def criterion(self) -> float:
        """What the search minimises: the mean of ``errors`` on a log scale, plus the terms."""
        return float(np.log(self.errors.mean()) + len(self.gram) / self.worth)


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

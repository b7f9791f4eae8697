"""Whitening: the change of coordinates that gives the predictors mean 0 and covariance I."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .predictors import Predictors
from .subspace import eigen
from .tables import as_floats
from .types import Array, Column, Table

EPS = np.finfo(float).eps
# Below this eigenvalue of the correlation matrix, whitening would keep under six digits.
COLLINEAR = 1e-10

Known: TypeAlias = tuple[Column, Table] | None  # the mean and covariance of X, if known


@dataclass(frozen=True)
class Whitening:
    """The map from x to z = W'(x - mean), where W' covariance W = I.

    W divides by the standard deviations, then by the symmetric root of the correlation matrix,
    so z does not depend on the units of the columns. If the mean and covariance were known and
    not estimated, ``sample`` holds the whitening by the sample's own.
    """

    mean: Array
    covariance: Array
    W: Array
    sample: "Whitening | None" = None

    def __call__(self, X: Predictors) -> Array:
        """Return the whitened predictors, one row for each observation."""
        return X.project(self.mean, self.W)

    @property
    def inverse(self) -> Array:
        """The inverse of W, which takes a direction in the units of X to whitened coordinates."""
        return self.W.T @ self.covariance

    def basis(self, B: Array) -> Array:
        """Return an orthonormal eta such that Z eta spans what XB does. B has full rank."""
        eta = self.inverse @ B
        return np.linalg.qr(
            eta / np.maximum(abs(eta).max(axis=0), np.finfo(float).tiny)
        ).Q


def whiten(X: Predictors, known: Known = None) -> Whitening:
    """Return the `Whitening` of ``data.X`` by its own moments (divisor n), or by known ones."""
    return whiten_and_sum(X, lambda rows, block: np.zeros(0), known)[0]


def whiten_and_sum(
    X: Predictors, term: Callable[[slice, Array], Array], known: Known = None
) -> tuple[Whitening, Array, Array]:
    """Read X once, to whiten it and to add up ``term(rows, X[rows] - origin)`` over its blocks.

    The origin is a point near the mean. Sums about it keep their digits however far the data
    lie from zero. Returns the whitening, ``mean - origin`` and the sum.
    """
    sums: Array | float = 0.0
    products: Array | float = 0.0
    total: Array | float = 0.0
    with np.errstate(invalid="ignore", over="ignore"):
        origin = near_mean(X)
        for rows, block in X.blocks(origin):
            sums += _column_sums(block)
            products += block.T @ block
            total += term(rows, block)
    return *whiten_from_sums(X, origin, sums, products, known), np.asarray(total)


def near_mean(X: Predictors) -> Array:
    """Return an origin for sums: the mean of the first rows."""
    head = X.read(slice(128), np.zeros(X.p))
    return _column_sums(head) / len(head)


def whiten_from_sums(
    X: Predictors,
    origin: Array,
    sums: Array | float,
    products: Array | float,
    known: Known,
) -> tuple[Whitening, Array]:
    """Return the whitening and ``mean - origin``, from the sums of x - origin and its products."""
    with np.errstate(invalid="ignore", over="ignore"):
        offset = np.divide(sums, X.n)
        covariance = products / X.n - offset[:, None] * offset
    mean = origin + offset
    whitening = Whitening(mean, covariance, _root(X, mean, covariance))
    if known is not None:
        whitening = _by_known_moments(X, known, whitening)
        offset = whitening.mean - origin
    return whitening, offset


def orthonormal(psi: Array) -> tuple[Array, int]:
    """Centre and whiten the columns, and count the independent ones.

    The root is symmetric, so each function changes as little as it can. Functions that repeat
    others, as when y takes few values, share their weight.
    """
    n, mean = len(psi), psi.mean(axis=0)
    psi = psi - mean
    psi -= psi.mean(axis=0)  # removes the rounding error of the first mean
    covariance = psi.T @ psi / n
    sd = np.sqrt(covariance.diagonal())
    # A column that is constant up to rounding, alone or beside the others, gets no weight.
    sd = np.where(sd > 4 * EPS * abs(mean), sd, np.inf)
    values, vectors = eigen(covariance / sd / sd[:, None])
    kept = values > COLLINEAR
    root = (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T
    return psi @ (root / sd[:, None]), int(kept.sum())


def _by_known_moments(X: Predictors, known: Any, sample: Whitening) -> Whitening:
    """Check a mean and a covariance, and whiten by them. Labelled ones are matched by name."""
    try:
        mean, covariance = known
        names: list[Any] = list(X.columns or ())
        if names and isinstance(mean, pd.Series):
            mean = mean.loc[names]
        if names and isinstance(covariance, pd.DataFrame):
            covariance = covariance.loc[names, names]
        mean = as_floats(mean).copy().reshape(X.p)
        covariance = as_floats(covariance).copy().reshape(X.p, X.p)
        with np.errstate(invalid="ignore"):
            sd = np.sqrt(covariance.diagonal())
            if (abs(covariance - covariance.T) <= 1e-6 * sd * sd[:, None]).all():
                W = _root(X, np.zeros(X.p), covariance)
                if np.isfinite(mean).all():
                    return Whitening(mean, covariance, W, sample)
    except (KeyError, TypeError, ValueError):
        pass
    raise ValueError(
        f"moments must be a pair (mean, covariance) for the {X.p} columns of X, finite, with "
        "the covariance symmetric and positive definite. Leave it out to estimate them."
    )


def _column_sums(block: Array) -> Array:
    return np.ones(len(block)) @ block  # several times faster than block.sum(axis=0)


def _root(X: Predictors, mean: Array, covariance: Array) -> Array:
    """Return W, or say which columns stand in the way."""
    variance = covariance.diagonal()
    if not variance.max() < np.inf:
        X.require_finite()
        raise ValueError(
            f"{X.name} has values too large to square in "
            f"{X.describe(~np.isfinite(variance))}. Express them in larger units."
        )
    sd = np.sqrt(abs(variance))
    constant = sd <= 2 * EPS * abs(mean)  # up to rounding
    if constant.any():
        raise ValueError(
            f"{X.name} is constant in {X.describe(constant)}. Drop constant columns: they carry "
            "no information, and no intercept is needed."
        )
    values, vectors = eigen(covariance / sd / sd[:, None])
    if values[-1] < COLLINEAR:
        null = values < COLLINEAR
        involved = (vectors[:, null] ** 2).sum(axis=1) > 100 * max(values[null][0], EPS)
        raise ValueError(
            f"{X.name} has collinear {X.describe(involved)}: some are linear combinations of the "
            f"others. Drop {null.sum()} of them (for dummy variables, one from each set)."
        )
    return (vectors / np.sqrt(values)) @ vectors.T / sd[:, None]

"""Models: a design, and a link through which a few directions and some noise give the response."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.options import check_count
from ...core.subspace import distance
from ...core.types import Array, Seed
from ...results import Reduction
from .designs import Design


class Model:
    """The regression Y = link(X @ basis, e), where e is standard normal and independent of X.

    Parameters
    ----------
    design
        The law of X.
    link
        Takes the n x d array of indices ``u`` and the n noises ``e``, and returns n responses.
    basis
        A p x d basis of the central subspace, or a number d for the first d axes.

    Examples
    --------
    >>> from sdrteach.teaching import models
    >>> model = models.Model(models.normal(5), lambda u, e: u[:, 0] ** 3 + e)
    >>> X, y = model.sample(200, rng=0)
    >>> X.shape, model.dim
    ((200, 5), 1)
    """

    def __init__(
        self,
        design: Design,
        link: Callable[[Array, Array], Any],
        basis: int | ArrayLike = 1,
    ) -> None:
        self.design, self.link = design, link
        self.basis = _columns(basis, design.p)
        self.p, self.dim = self.basis.shape

    def sample(self, n: int, rng: Seed = None) -> tuple[Array, Any]:
        """Draw X and y. For a given seed, a larger sample extends a smaller one."""
        predictors, noise = np.random.default_rng(rng).spawn(2)
        X = self.design.draw(n, predictors)
        return X, self.link(X @ self.basis, noise.standard_normal(n))

    def error(self, estimate: Reduction | ArrayLike) -> float:
        """Return the distance from a fit, or a basis in the units of X, to the central subspace.

        It is measured after whitening by the true covariance, so it does not depend on units.
        """
        directions = (
            estimate.directions if isinstance(estimate, Reduction) else estimate
        )
        root = np.linalg.cholesky(self.design.covariance).T
        return distance(root @ np.asarray(directions), root @ self.basis)


def _columns(basis: Any, p: int) -> Array:
    """Return a basis as a p x d array."""
    if isinstance(basis, Integral):
        if check_count("basis", basis, least=0) > p:
            raise ValueError(
                f"The model has {basis} directions, but its design has p={p}. Raise p."
            )
        return np.eye(p)[:, : int(basis)]
    columns = np.asarray(basis, dtype=float)
    columns = columns[:, None] if columns.ndim == 1 else columns
    if columns.ndim != 2 or len(columns) != p or columns.shape[1] > p:
        raise ValueError(
            f"basis must have {p} rows and at most {p} columns, not shape {np.shape(basis)}. "
            "Put each basis vector in a column."
        )
    return columns


def linear(design: Design, noise: float = 0.5) -> Model:
    r"""Return :math:`Y = X_1 + \sigma e`."""
    return Model(design, lambda u, e: u[:, 0] + noise * e)


def symmetric(design: Design, noise: float = 0.5, shift: float = 0.0) -> Model:
    r"""Return :math:`Y = (X_1 - \text{shift})^2 + \sigma e`."""
    return Model(design, lambda u, e: (u[:, 0] - shift) ** 2 + noise * e)


def mixed(design: Design, noise: float = 0.5) -> Model:
    r"""Return :math:`Y = X_1 + X_2^2 + \sigma e`: one monotone and one symmetric direction."""
    return Model(design, lambda u, e: u[:, 0] + u[:, 1] ** 2 + noise * e, 2)


def rational(design: Design, noise: float = 0.5) -> Model:
    r"""Return :math:`Y = X_1 / (0.5 + (X_2 + 1.5)^2) + \sigma e`, from Li (1991)."""
    return Model(
        design, lambda u, e: u[:, 0] / (0.5 + (u[:, 1] + 1.5) ** 2) + noise * e, 2
    )


def spread(design: Design, noise: float = 0.5) -> Model:
    r"""Return :math:`Y = X_1 + \sigma \exp(X_2) \, e`: the second direction sets the spread."""
    return Model(design, lambda u, e: u[:, 0] + noise * np.exp(u[:, 1]) * e, 2)

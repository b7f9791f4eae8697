"""Local linear regression of several responses at once, at any anchors."""

from dataclasses import dataclass

import numpy as np

from ..core.predictors import row_blocks
from ..core.progress import progress
from ..core.types import Array
from .engine import kernel_sums
from .kernels import Kernel, gaussian

HELD = 1_000_000  # local moments that a regression holds at once
RIDGE = 0.1  # beside a weight of one for a row at the anchor


@dataclass(frozen=True)
class LocalMoments:
    """Weighted moments of p predictors Z and K responses Y, around each of m anchors.

    Attributes
    ----------
    mass
        The sum of the weights (m).
    mean_Z, mean_Y
        The weighted means (m x p and m x K).
    ZZ, ZY
        The weighted sums of products about those means (m x p x p and m x p x K).
    """

    mass: Array
    mean_Z: Array
    mean_Y: Array
    ZZ: Array
    ZY: Array

    def penalised(self, prior: Array | float) -> tuple[Array, Array]:
        """Return ZZ and ZY of a ridge regression that draws each gradient towards ``prior``."""
        return self.ZZ + RIDGE * np.eye(self.ZZ.shape[1]), self.ZY + RIDGE * prior


@dataclass(frozen=True)
class LocalFit:
    """The ``mass`` of the weights (m), fitted ``values`` (m x K) and ``gradients`` (m x p x K)."""

    mass: Array
    values: Array
    gradients: Array

    def weighted_gradients(self, shares: Array) -> tuple[Array, Array]:
        """Return the gradients b, a row for each anchor and response, and their weights rho.

        The weights add up to one. A plane that rests on fewer than p rows counts for little.
        """
        _, p, K = self.gradients.shape
        rho = np.repeat(shares * self.mass / (self.mass + p), K)
        return self.gradients.mT.reshape(-1, p), rho / rho.sum()


def local_moments(
    Z: Array,
    Y: Array,
    A: Array,
    anchors: Array,
    *,
    kernel: Kernel = gaussian,
    weights: Array | None = None,
    leave_out: Array | None = None,
) -> LocalMoments:
    """Take moments in which row i counts ``weights[i] * kernel(A't, A'Z_i)`` at the anchor t.

    All of them come from one product of the kernel weights with the rows' outer products. The
    result grows like m p (p + K), whatever the number of rows.
    """
    p, K = Z.shape[1], Y.shape[1]
    j, k = np.triu_indices(1 + p, m=1 + p + K)

    def products(rows: slice) -> Array:
        D = np.ones((1 + p + K, len(Z[rows])))
        D[1 : 1 + p], D[1 + p :] = Z[rows].T, Y[rows].T
        return ((D if weights is None else D * weights[rows])[j] * D[k]).T

    sums = kernel_sums(kernel, Z @ A, anchors @ A, products, leave_out=leave_out)
    position = np.empty((1 + p + K, 1 + p + K), dtype=int)
    position[j, k] = position[k, j] = np.arange(len(j))
    mass, first = sums[:, 0], sums[:, 1 : 1 + p + K]
    mean = first / mass[:, None]
    second = sums.take(position[1 : 1 + p, 1:], axis=1)
    second -= np.einsum("mj,mk->mjk", first[:, :p], mean)
    return LocalMoments(
        mass, mean[:, :p], mean[:, p:], second[:, :, :p], second[:, :, p:]
    )


def local_linear(
    Z: Array,
    Y: Array,
    A: Array,
    anchors: Array,
    *,
    prior: Array | float = 0.0,
    leave_out: Array | None = None,
    label: str | None = None,
) -> LocalFit:
    r"""Fit a plane to each column of Y around each anchor :math:`t`.

    The value :math:`a` and the gradient :math:`b` minimise

    .. math:: \sum_i e^{-\lVert A^\top (Z_i - t) \rVert^2 / 2}
              \bigl(Y_i - a - b^\top (Z_i - t)\bigr)^2 + 0.1 \, \lVert b - b_0 \rVert^2 .

    Time grows like n m p (p + K), and memory like the input and the result.

    Parameters
    ----------
    Z, Y
        The whitened predictors (n x p), and centred responses (n x K).
    A
        A matrix with p rows: ``I / h`` for round neighbourhoods of bandwidth h, and ``eta / h``
        for slabs that are narrow only along the columns of ``eta``.
    anchors
        Any m points, in rows. One that is far from all the data gets the gradient ``prior``.
    prior
        The gradients :math:`b_0` (m x p x K, or p x K for all anchors). They prevail only in
        directions along which the neighbourhood has no spread, as with a 0/1 column. When
        refining, pass the gradients of the step before.
    leave_out
        For each anchor, the position of one row that its fit omits.
    label
        The name of a progress bar, if a slow fit is to show one.
    """
    (m, p), K = anchors.shape, Y.shape[1]
    fit = LocalFit(np.empty(m), np.empty((m, K)), np.empty((m, p, K)))
    prior = np.broadcast_to(prior, (m, p, K))
    for part in progress(row_blocks(m, max(HELD // (1 + p) // (p + K), 64)), label):
        own = None if leave_out is None else leave_out[part]
        local = local_moments(Z, Y, A, anchors[part], leave_out=own)
        b = np.linalg.solve(*local.penalised(prior[part]))
        a = local.mean_Y + np.einsum("mj,mjk->mk", anchors[part] - local.mean_Z, b)
        fit.mass[part], fit.values[part], fit.gradients[part] = local.mass, a, b
    return fit

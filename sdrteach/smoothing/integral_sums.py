"""The sum that estimates an integral at one bandwidth, and how far it can be trusted."""

import numpy as np

from ..core.predictors import row_blocks
from ..core.progress import progress
from ..core.types import Array
from .box import with_images
from .engine import TILE_ANCHORS, kernel_sums
from .kernels import Kernel

TINY = 1e-150  # a smaller density counts as zero: its square would underflow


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


class KernelSum:
    """The terms of some ``rows`` of X, for a kernel whose bandwidth is one in the coordinates X W.

    Attributes
    ----------
    U, volume
        The points and then their images in those coordinates, and the volume of their unit cube.
    sources
        The row of X from which each row of U comes.
    f, v, left_in
        The density of U from the other points, its variance, and the density from all points.
    sizes
        The absolute terms, with leave-in weights, which count even a point that has no neighbours.
    cuts
        The share that stabilising takes off each weight.
    """

    def __init__(
        self, kernel: Kernel, X: Array, phi: Array, box: Array, rows: Array, W: Array
    ) -> None:
        self.n, self.phi = len(X), phi[rows]
        reach = abs(np.linalg.inv(W)).sum(axis=0)
        points, self.sources = with_images(X, box, rows, reach)
        self.U = (points - np.median(X, axis=0)) @ W
        self.volume = float(np.exp(-np.linalg.slogdet(W)[1]))
        sums, squares = _sums_over_others(kernel, self.U, rows).T
        K = kernel(0 * W[:1], self.U - self.U[self.sources])[0]
        own, own_squares = (np.bincount(self.sources, a)[rows] for a in (K, K**2))
        self.left_in = (sums + K[0]) / self.n
        # A point and its images are one term, whose square grows about as its own weight does.
        squares = (squares - (own_squares - K[0] ** 2)).clip(min=0) * own / K[0]
        self.f, v = leave_one_out(sums - (own - K[0]), squares, self.n)
        self.v = v.clip(min=0)
        # A sum below its own noise has cancelled by chance.
        least = np.sqrt(squares + K[0] ** 2)
        self.sizes = self.volume * abs(self.phi) / np.maximum(sums + K[0], least)
        self.cuts = 1 - self.f * stabilised_weights(self.f, self.v)

    def weights(self, kind: str = "stabilised", *, capped: bool = True) -> Array:
        """Return the weights. If ``capped``, no point stands for more than its kernel covers."""
        f = self.left_in if kind == "leave-in" else self.f
        w = stabilised_weights(f, self.v * (kind == "stabilised"))
        return self.volume * w.clip(
            max=self.n * 2.0 ** self.U.shape[1] if capped else np.inf
        )

    def integral(self, kind: str = "stabilised", *, capped: bool = True) -> float:
        """Return the sum."""
        return weighted_integral(self.weights(kind, capped=capped), self.phi, self.n)

    def noise(self) -> float:
        """Return the standard error that the sum would have if its densities were independent."""
        terms = np.maximum(self.sizes, self.weights() * abs(self.phi) / self.n)
        return float(np.hypot.reduce(terms * np.sqrt(abs(self.cuts))))

    def lost(self, where: Array | bool = True) -> float:
        """Estimate what the sum lacks where points are sparse: stabilising errs by cuts squared."""
        return float(self.sizes @ (where * self.cuts**2))


def _sums_over_others(kernel: Kernel, U: Array, rows: Array) -> Array:
    """Return the sums of K and K² at the given rows, each of which leaves itself out."""
    order = U[
        :, 0
    ].argsort()  # so that a block of rows reaches only a slice of the others
    U, places = U[order], order.argsort()[rows]
    sums, queue, first = np.empty((len(rows), 2)), places.argsort(), U[:, 0].copy()
    for block in progress(row_blocks(len(rows), TILE_ANCHORS), "Integral"):
        own = places[queue[block]]
        a = first.searchsorted(first[own[0]] - 1)
        b = first.searchsorted(first[own[-1]] + 1, side="right")
        sums[queue[block]] = kernel_sums(
            kernel, U[a:b], U[own], leave_out=own - a, squares=True
        )
    return sums

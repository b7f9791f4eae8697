"""The matrix whose rank is tested, and its covariance."""

from functools import cached_property

import numpy as np

from ...core.data import Data
from ...core.matrices import kron_sum, outer, vec
from ...core.moments import slice_spreads
from ...core.rows import settled
from ...core.slices import Slices
from ...core.types import Array
from ...core.whitening import COLLINEAR
from ...inverse.discrepancy import MAX_MOMENTS

# When pooling, a slice's total variance is raised to this share of the average. Set by simulation.
LEAST_SPREAD = 0.8


def rank_matrix(pi: Array, m: Array, Psi: Array) -> Array:
    r"""Return :math:`\hat C = \mathbb{E}_n[Z \Psi^\top] = \sum_h \pi_h m_h \Psi_h^\top`.

    ``m`` and ``Psi`` have a row for each slice.
    """
    return (pi * m.mT) @ Psi


def rank_covariance(pi: Array, S: Array, Psi: Array, C: Array) -> Array:
    r"""Return :math:`\hat\Gamma`, the covariance of :math:`\operatorname{vec}(Z \Psi^\top)`.

    Its second moment is :math:`\sum_h \pi_h \Psi_h \Psi_h^\top \otimes S_h`.
    """
    second_moment = kron_sum(pi[:, None, None] * outer(Psi, Psi), S)
    return second_moment - outer(vec(C), vec(C))


class SlicedMatrix:
    """The p x K matrix ``C`` of one sample, and the moments ``pi``, ``m`` and ``S`` of its slices.

    ``Psi`` holds K = H - 1 contrasts, and is constant in each slice. The slices are taken in the
    ``order`` of the lengths of their means, so that the names of classes do not matter. Unless
    ``whiten`` is true, Z is the centred X: in either case it is ``(X - mean) @ W``.
    """

    def __init__(self, data: Data, slices: Slices, whiten: bool) -> None:
        self.data, self.n, self.p, self.K = data, data.n, data.p, len(slices) - 1
        sliced = slice_spreads(data, slices)
        self.labels, self.whiten, self.whitening = (
            slices.labels,
            whiten,
            sliced.whitening,
        )
        self.order = settled(np.vecdot(sliced.m, sliced.m)).argsort(kind="stable")
        self.pi, self.m, self.S = (
            a[self.order] for a in (sliced.pi, sliced.m, sliced.S)
        )
        self.W = sliced.whitening.W
        if not whiten:
            back = self.W.T @ sliced.whitening.covariance  # the inverse of W
            self.m, self.S, self.W = (
                self.m @ back,
                back.T @ self.S @ back,
                np.eye(self.p),
            )
        self.Psi = orthonormal_contrasts(self.pi, whiten)
        self.C = rank_matrix(self.pi, self.m, self.Psi)

    @cached_property
    def Gamma(self) -> Array:
        """The sample covariance of vec(Z Psi'), with divisor n - 1."""
        return self.covariance(self.S) * self.n / (self.n - 1)

    @cached_property
    def invertible_Gamma(self) -> Array:
        """Gamma, for the statistics that invert it."""
        remedy = "Use fewer slices or columns, or statistic='singular'."
        if self.n <= self.C.size:
            raise ValueError(
                f"This statistic needs the covariance of {self.C.size} moments, and {self.n} "
                f"rows are too few to estimate it. {remedy}"
            )
        variance = self.pi @ np.linalg.diagonal(
            self.S
        )  # of Z, so that units do not count
        sd = np.sqrt(np.tile(variance, self.K))
        if np.linalg.eigvalsh(self.Gamma / sd / sd[:, None])[0] < COLLINEAR:
            raise ValueError(
                "The covariance of the slice moments is singular: a slice or class has too few "
                f"rows, or a column is constant within several. {remedy}"
            )
        return self.Gamma

    def covariance(self, S: Array) -> Array:
        """Return `rank_covariance` for slices with the second moments S, unless it is too large."""
        if self.C.size > MAX_MOMENTS:
            raise ValueError(
                f"{self.p} columns and {self.K + 1} slices or classes give {self.C.size:,} "
                f"moments, and their covariance is limited to {MAX_MOMENTS:,}. Use fewer of "
                "either, or statistic='singular' with calibration='weighted'."
            )
        return rank_covariance(self.pi, S, self.Psi, self.C)

    def pooled_S(self) -> Array:
        """Return S with each slice's covariance moved part of the way to their average.

        From few rows a covariance has eigenvalues that are too far apart: unpooled, a 5% test has
        level 2% at n = 100 and p = 10, and 40% for a rare event on one rare column. The move is
        larger for heavy tails, and vanishes as n grows. Its constants come from simulation.
        """
        V = self.S - outer(self.m, self.m)
        V_bar = np.tensordot(self.pi, V, 1)
        spread = np.linalg.trace(V) / max(V_bar.trace(), COLLINEAR)
        target = np.maximum(spread, LEAST_SPREAD)[:, None, None] * V_bar
        blocks = (x @ self.W for _, x in self.data.X.blocks(self.whitening.mean))
        fourth = sum((np.vecdot(z, z) ** 2).sum() for z in blocks) / self.n
        rows = 2 * fourth / self.p  # the weight of the target: 2(p + 2) for normal Z
        return self.S + (rows / (rows + self.n * self.pi))[:, None, None] * (target - V)


def orthonormal_contrasts(pi: Array, whiten: bool) -> Array:
    """Return Psi, one row for each slice: the centred indicators, less their redundant direction.

    Whitened, they have covariance I, and C C' is the matrix of SIR.
    """
    redundant = np.sqrt(pi) if whiten else np.ones(len(pi))
    basis = np.linalg.qr(redundant[:, None], mode="complete").Q[:, 1:]
    return (np.eye(len(pi)) - pi) / redundant @ basis

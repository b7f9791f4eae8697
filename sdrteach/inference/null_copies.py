"""The Cramér-von Mises statistic, and its null copies by random signs and permutations."""

from collections.abc import Callable

import numpy as np

from ..core.data import Data
from ..core.draws import batch_for, in_batches, signs
from ..core.options import check_count
from ..core.rows import canonical_order
from ..core.types import Array, Seed
from ..core.whitening import COLLINEAR, whiten
from ..inverse.cir import cir_matrix, jumps


def cramer_von_mises(V: Array, dF: Array) -> Array:
    r"""Return :math:`T = n \int \lVert \hat G_V \rVert^2 d\hat F`, for rows sorted by y."""
    n = len(dF)
    return n * np.linalg.trace(cir_matrix(V, dF))


class SortedSample:
    """The whitened predictors ``Z`` and the response ``y``, sorted by the response."""

    def __init__(self, data: Data) -> None:
        self.data, self.whitening = data, whiten(data.X)
        Z = self.whitening(data.X)
        rows = canonical_order(data, Z)
        self._places = data.y.values[rows].argsort(kind="stable")
        self.Z, self.y = Z[rows[self._places]], data.y.values[rows[self._places]]
        self._dF = jumps(self.y)
        self.distinct = int(np.count_nonzero(self._dF))

    def matrix(self, Z: Array) -> Array:
        """Return n times CIR's matrix, for one sample or a stack. Classes get SIR's."""
        if self.data.y.classes is None:
            return self.data.n * cir_matrix(Z, self._dF)
        sizes = np.bincount(self.y)
        sums = np.add.reduceat(Z, sizes.cumsum() - sizes, axis=-2)
        return sums.mT / sizes @ sums

    def statistic(self, V: Array) -> Array:
        """Return the trace of `matrix`."""
        if self.data.y.classes is None:
            return cramer_von_mises(V, self._dF)
        return np.linalg.trace(self.matrix(V))

    def split(self, eta: Array) -> tuple[Array, Array]:
        """Return white coordinates U for the span of ``eta``, and V for its complement."""
        scores = self.Z @ np.linalg.qr(eta, mode="complete").Q
        return scores[:, : eta.shape[1]], scores[:, eta.shape[1] :]

    def null_draws(
        self,
        statistic: Callable[[Array], Array],
        U: Array,
        V: Array,
        draws: int,
        rng: Seed,
    ) -> Array:
        """Return ``statistic(V*)`` for copies V* of V that say nothing about y beyond U.

        Random signs allow the spread of V to vary with U, but reject far too often if V and y are
        both rare events. Permutations do the reverse. So each quantile is the larger of the two.
        """
        n, generator = self.data.n, np.random.default_rng(rng)
        # A residual on U is too small where U is far out. Its leave-one-out version is not.
        leverage = (1 + (U**2).sum(axis=1, keepdims=True)) / n
        left_out = V / np.maximum(1 - leverage, COLLINEAR)
        canonical = V[self._places.argsort()]

        def draw(size: int) -> Array:
            xi = signs(generator, (size, n))[:, self._places]
            rows = generator.permuted(np.tile(np.arange(n), (size, 1)), axis=1)
            copies = xi[:, :, None] * left_out, canonical[rows[:, self._places]]
            return np.column_stack([statistic(white_residuals(R, U)) for R in copies])

        both = in_batches(draw, check_count("draws", draws), batch_for(2 * self.Z.size))
        return np.sort(both, axis=0).max(axis=1)


def white_residuals(R: Array, U: Array) -> Array:
    """Regress each table of the stack R on a constant and the white U, and whiten what is left."""
    n = len(U)
    ones_and_U = np.column_stack([np.ones(n), U])
    R = R - ones_and_U @ (ones_and_U.T @ R / n)
    values, vectors = np.linalg.eigh(R.mT @ R / n)
    sd = np.sqrt(
        np.maximum(values, COLLINEAR)
    )  # a tiny copy can be flat in some direction
    return R @ (vectors / sd[..., None, :] @ vectors.mT)


def beside(U: Array, V: Array) -> Array:
    """Put the columns of U before those of each V in a stack."""
    return np.concatenate([np.broadcast_to(U, V.shape[:-1] + U.shape[1:]), V], axis=-1)

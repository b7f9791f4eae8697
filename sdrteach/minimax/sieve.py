"""The sieve: growing linear spaces of functions, in which the link is sought."""

from functools import cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from ..core.options import check_count
from ..core.types import Array

# Degrees that are tried: past 8, each adds about a fifth.
SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 23, 28, 34, 42, 52, 64)
MOST_CHOSEN, MOST_GIVEN = 300, 1000  # terms, if the data or the user set the size


class Sieve:
    r"""The polynomials of total degree at most ``size`` in ``dim`` squashed indices.

    Each index :math:`u` becomes :math:`t = u / \sqrt{c^2 + u^2}`, which lies in :math:`(-1, 1)`.
    The terms are the products :math:`T_{j_1}(t_1) \cdots T_{j_\ell}(t_\ell)` of Chebyshev
    polynomials with :math:`j_1 + \dots + j_\ell \le k`. There are :math:`\binom{\ell + k}{k}` of
    them, and they resolve detail of width about :math:`1 / k`.

    The width :math:`c = 2 + 3 / k` makes a large sieve spend its terms where an index of variance
    one has its data. Sizes 1 and 2 take :math:`t = u / c`, so they fit linear and quadratic links
    exactly. Size 0 holds the constants alone.
    """

    def __init__(self, dim: int, size: int) -> None:
        self.dim, self.size = dim, size
        self._c2, self._squash = (2 + 3 / max(size, 1)) ** 2, size > 2
        self.degrees = _degrees(dim, size)
        # A slight ridge on the rough terms keeps the link tame where there are no data.
        self.ridge = 1e-5 * np.minimum(self.degrees.sum(axis=1), 24) ** 4

    def __call__(self, u: Array) -> Array:
        """Return a row for each term, given a row of ``u`` for each index."""
        t = u / np.sqrt(self._c2 + self._squash * u**2)
        T = np.empty((max(self.size, 1) + 1, *t.shape))
        T[0], T[1] = 1, t
        for j in range(2, self.size + 1):
            T[j] = 2 * t * T[j - 1] - T[j - 2]
        terms = T[self.degrees[:, 0], 0]
        for i in range(1, self.dim):
            present = np.flatnonzero(self.degrees[:, i])
            terms[present] *= T[self.degrees[present, i], i]
        return terms

    def gradient(self, u: Array, terms: Array, coefficients: Array) -> Array:
        """Return the gradient of the link ``coefficients @ terms``, a row for each index."""
        axis, target, source, weight = _derivatives(self.dim, self.size)
        slopes = np.zeros((self.dim, len(terms)))
        np.add.at(slopes, (axis, target), weight * coefficients[source])
        square = self._c2 + self._squash * u**2
        return slopes @ terms * self._c2 / (square * np.sqrt(square))


def count_terms(dim: int, size: int) -> int:
    """Return the number of terms of a sieve."""
    return comb(dim + size, size)


def sizes(dim: int, n: int) -> list[int]:
    """Return the sizes worth trying: 1, and those that leave three rows to a term."""
    most = min(n / 3, MOST_CHOSEN)
    return [k for k in SIZES if k == 1 or count_terms(dim, k) <= most]


def check_size(dim: int, size: object, n: int) -> int:
    """Return a size that a user asks for, if its sieve can be fitted to n rows."""
    size = check_count("size", size)
    terms, most = count_terms(dim, size), min(n, MOST_GIVEN)
    if terms > most:
        raise ValueError(
            f"size={size} gives {terms:,} terms in dimension {dim}, but at most {most:,} can be "
            f"fitted to {n:,} rows. Lower size."
        )
    return size


@cache
def _degrees(dim: int, size: int) -> Array:
    """Return the degrees (j_1, ..., j_dim) of each term."""
    # Each of the `size` degrees goes to one of the indices, or is left unused.
    shares = combinations_with_replacement(range(dim + 1), size)
    return np.array([[share.count(i + 1) for i in range(dim)] for share in shares])


@cache
def _derivatives(dim: int, size: int) -> Array:
    """Write the derivatives of the terms in the terms themselves.

    The rule is T_j' = 2j (T_{j-1} + T_{j-3} + ...), in which T_0 counts half.
    """
    place = {tuple(j): m for m, j in enumerate(_degrees(dim, size).tolist())}
    return np.transpose(
        [
            (i, place[(*j[:i], lower, *j[i + 1 :])], m, 2 * j[i] if lower else j[i])
            for j, m in place.items()
            for i in range(dim)
            for lower in range(j[i] - 1, -1, -2)
        ]
    )

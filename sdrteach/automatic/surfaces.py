"""Smooth functions of a few scores: a quadratic plus Gaussian bumps, with a ridge penalty."""

from math import sqrt

import numpy as np

from ..core.types import Array
from ..smoothing.kernels import gaussian

BUMPS = (0, 12, 25, 40, 50)  # in 0, 1, 2, 3 and more dimensions
WIDTH = 0.65  # of a bump, times the root of d as distances grow so. Set by simulation.
# The share of rows that may be centres: an outlier would get a bump to itself.
COVERED = 0.97
# So that a group which fits nothing gets a large penalty, and not 0/0.
LEAST_PARAMETERS = 0.005
# Keeps the equations well conditioned, and lets a group come back.
PENALTY_RANGE = 1e-3, 1e4


class Surfaces:
    """The functions 1, u, the products of two coordinates of u, and bumps that cover the rows of U.

    The penalty treats the linear terms, the products and the bumps as three ``groups``, and does
    not change when the scores are rotated.
    """

    def __init__(self, U: Array, most_bumps: int = max(BUMPS)) -> None:
        d = U.shape[1]
        self.width = WIDTH * sqrt(d)
        self.centres = _spread_out(U, min(BUMPS[min(d, 4)], most_bumps)) / self.width
        self._pairs = j, k = np.nonzero(np.tri(d))
        self._norms = np.where(j == k, sqrt(0.5), 1)
        self.groups = np.repeat([0, 1, 2], [d, len(j), len(self.centres)])

    def features(self, U: Array) -> Array:
        """Return the value of each function (in columns) at each row of U."""
        j, k = self._pairs
        bumps = gaussian(U / self.width, self.centres)
        products = U[:, j] * U[:, k] * self._norms
        return np.hstack([np.ones((len(U), 1)), U, products, bumps])

    def gradients(self, U: Array, features: Array, c: Array) -> Array:
        """Return the gradient of ``features @ c`` at each row of U."""
        d = U.shape[1]
        first = 1 + d + len(self._norms)  # of the bumps
        half = np.zeros((d, d))
        half[self._pairs] = c[1 + d : first] * self._norms
        bumps, heights = features[:, first:], c[first:]
        pull = bumps @ (heights[:, None] * self.centres)
        pull -= (bumps @ heights)[:, None] * U / self.width
        return c[1 : 1 + d] + U @ (half + half.T) + pull / self.width

    def penalty(self, penalties: Array) -> Array:
        """Return the penalty on each feature, from those of the groups. The constant has none."""
        return np.append(1e-8, penalties[self.groups])

    def better_penalties(self, penalties: Array, c: Array, inverse: Array) -> Array:
        """Return each group's effective number of parameters over its squared coefficients.

        This is MacKay's rule, which raises the marginal likelihood. ``inverse`` is that of the
        penalised equations which gave the coefficients c.
        """
        used = 1 - penalties[self.groups] * inverse.diagonal()[1:]
        count = np.bincount(self.groups, used, 3) + LEAST_PARAMETERS
        size = np.bincount(self.groups, c[1:] ** 2, 3) + 1e-12
        return (count / size).clip(*PENALTY_RANGE)


def _spread_out(U: Array, count: int) -> Array:
    """Pick rows, each as far as can be from the earlier ones. The outermost are passed over."""
    radii = np.vecdot(U, U)
    rank = int(COVERED * (len(U) - 1))
    inside = radii <= np.partition(radii, rank)[rank] * (1 + 1e-9)
    U, radii = U[inside], radii[inside]
    # So that order settles ties, and not rounding.
    radii += np.linspace(0, 1e-8, len(U))
    chosen, gaps, row = [], np.full(len(U), np.inf), radii.argmin()
    for _ in range(count):
        chosen.append(row)
        gaps = np.minimum(gaps, radii - U @ (2 * U[row]) + radii[row])
        row = gaps.argmax()
    return U[chosen]

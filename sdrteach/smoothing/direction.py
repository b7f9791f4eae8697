"""The test of a direction by bumps: does the regression function change along it?"""

from dataclasses import replace

import numpy as np

from ..core.draws import batch_for, in_batches, signs
from ..core.subspace import complement, eigen
from ..core.types import Array, Seed
from .anchors import choose_anchors
from .gradients import local_gradients, opg_matrix
from .kernels import window
from .local import local_linear
from .sample import AnchoredSample
from .semiparametric import bump_radius, inverse_density

CENTRES = 20  # of bumps: neighbouring ones overlap, so more would add little
# Bandwidths, in units of the usual power of n, set by simulating the level. The first two differ
# so that the errors of the two smoothers are nearly uncorrelated.
RESPONSE_WIDTH, BUMP_WIDTH, DENSITY_WIDTH = 1.5, 0.75, 2
NAME = "direction_test"


def largest_moment(xi: Array, a: Array) -> Array:
    r"""Return :math:`\max_t \lvert \sum_i \xi_i a_{it} \rvert / \sqrt{n}`. xi may be a stack."""
    return abs(xi @ a).max(axis=-1) / np.sqrt(len(a))


def bump_test(
    sample: AnchoredSample, g: Array, unit: Array, draws: int, rng: Seed
) -> tuple[float, Array]:
    """Return the statistic for a whitened unit vector g, and its copies under random signs."""
    xi, a = _residual_factors(sample, g)
    generator = np.random.default_rng(rng)

    def copies(size: int) -> Array:
        return largest_moment(
            signs(generator, (size, unit.max() + 1))[:, unit] * xi.T, a
        )

    return float(largest_moment(xi[:, 0], a)), in_batches(
        copies, draws, batch_for(len(unit))
    )


def _residual_factors(sample: AnchoredSample, g: Array) -> tuple[Array, Array]:
    """Return what is left of y, and of each bump's slope along g.

    Smoothing both factors leaves a bias that is the product of two small ones. The response is
    smoothed on two indices found by OPG: if both fits leant on the same few neighbours, their
    errors would be correlated, and the signs would understate the variance.
    """
    n, p = sample.Z.shape
    across = complement(g[:, None])
    V = sample.Z @ across
    r, s = (
        D - V @ (V.T @ D / n) - D.mean(axis=0) for D in (sample.Y, _bumps(sample, g))
    )
    if r.std() < 1e-9:
        raise sample.data.y.refuse(
            "is an exact linear function that is constant along this direction, so the "
            "residuals are all zero. No test is needed."
        )
    if p > 1:
        d = min(2, p - 1)
        reduced = replace(sample, Z=V, Y=r, anchors=sample.anchors @ across)
        b, rho = local_gradients(reduced, d, refine=True)
        eta = eigen(opg_matrix(b, rho))[1][:, :d]
        r = _residuals(V @ eta, r, RESPONSE_WIDTH * n ** (-1 / (d + 4)))
        s = _residuals(V, s, BUMP_WIDTH * n ** (-1 / (p + 3)))
    return r, s


def _bumps(sample: AnchoredSample, g: Array) -> Array:
    """Return the slope along g of each bump at each row, divided by the density.

    The centres are rows of the inner half of the sample, and their projections onto the plane
    that g is normal to, from which a bump can reach both values of a 0/1 column.
    """
    Z, lengths = sample.Z, np.linalg.norm(sample.Z, axis=1)
    inner = lengths <= np.median(lengths) + 1e-9
    rows, _ = choose_anchors(Z[inner], sample.Y[inner], CENTRES)
    t = Z[inner][rows[: 2 * CENTRES]]
    t = np.vstack([t, t - np.outer(t @ g, g)])
    h0, w = bump_radius(Z), inverse_density(Z, widen=DENSITY_WIDTH, label=NAME)
    return (window(t / h0, Z / h0) * (Z @ g - (t @ g)[:, None]) * w / w.mean()).T


def _residuals(V: Array, Y: Array, h: float) -> Array:
    """Return the residuals of local linear regressions that each leave their own row out."""
    A, own = np.eye(V.shape[1]) / h, np.arange(len(V))
    return Y - local_linear(V, Y, A, V, leave_out=own, label=NAME).values

"""Growing a subspace one direction at a time, from several starts."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from ..core.rows import sampling_keys, settled
from ..core.subspace import complement, eigen
from ..core.types import Array
from ..core.whitening import orthonormal
from ..smoothing.anchors import choose_anchors
from ..smoothing.gradients import bandwidth_range, opg_matrix, refined_gradients
from .index import IndexFit, fit_index
from .working_laws import WorkingLaw

# A start need only be roughly right. So OPG gets few anchors and bandwidths, and ends wide.
START_ANCHORS, BANDWIDTHS, WIDER = 200, 4, 1.3
START_TURNS = 4  # enough for a good start to pull ahead of the others
# Two copies of a curve that do not overlap have over ten times its squared slope. Their extra
# freedom gains under this share of the merit.
STEEPER, NEARLY = 5, 0.03
FINAL_TURNS = 8  # on all the rows, by when the basis has settled
SEARCHED = 10_000  # rows in which starts and dimensions are compared
STRATA = 10  # slices, from each of which equally many of those rows are taken


def fit_subspace(Z: Array, law: WorkingLaw, dim: int) -> IndexFit:
    """Search for a subspace of the given dimension, and finish its fit on all the rows."""
    rows = searched_rows(Z, law)
    found = next(islice(fits_by_dimension(Z[rows], law[rows]), dim, None))
    return fit_index(Z, law, found.eta, FINAL_TURNS)


def searched_rows(Z: Array, law: WorkingLaw) -> Array:
    """Pick rows from each slice, so that a rare class is kept whole.

    Selecting rows by their response alone leaves the central subspace as it is.
    """
    if len(Z) <= SEARCHED:
        return np.arange(len(Z))
    psi, strata = law.test_functions(), law.strata(STRATA)
    keys = pd.Series(settled(sampling_keys(Z, psi - psi.mean(axis=0))))
    places = keys.groupby(strata).rank(method="min")
    return np.flatnonzero(places <= SEARCHED / (int(strata.max()) + 1))


def fits_by_dimension(Z: Array, law: WorkingLaw) -> Iterator[IndexFit]:
    """Yield the best fit found in dimension 0, 1, ..., p."""
    p = Z.shape[1]
    fit = null = fit_index(Z, law, np.empty((p, 0)), 1)
    yield fit
    for _ in range(1, p):
        fits = [fit_index(Z, law, eta, START_TURNS) for eta in starts(Z, law, fit)]
        fit = _best(fits, null.merit)
        yield fit
    yield fit_index(Z, law, np.eye(p), START_TURNS)


def _best(fits: list[IndexFit], null_merit: float) -> IndexFit:
    """Return the fit of highest merit, unless a far gentler one is nearly as good.

    A score that is mostly an idle 0/1 column lays two copies of the true curve side by side. That
    fits as well as the truth, and only its steepness gives it away.
    """
    best = max(fits, key=lambda fit: fit.merit)
    gentle = [
        fit
        for fit in fits
        if STEEPER * fit.strength.trace() < best.strength.trace()
        and fit.merit > best.merit - NEARLY * (best.merit - null_merit)
    ]
    return max(gentle, key=lambda fit: fit.merit, default=best)


def starts(Z: Array, law: WorkingLaw, fit: IndexFit) -> list[Array]:
    """Return four bases with one more direction than ``fit``: two by gradients, two by moments."""
    d = fit.eta.shape[1] + 1
    # One direction to spare: on curved predictors, a false one can lead.
    spare = from_gradients(Z, orthonormal(law.test_functions())[0], d + 1)
    return [spare[:, :d], np.delete(spare, d - 1, axis=1), *extensions(Z, fit)]


def from_gradients(Z: Array, psi: Array, dim: int) -> Array:
    """Return the leading eigenvectors of refined OPG, for all the test functions at once."""
    rows, shares = choose_anchors(Z, psi, START_ANCHORS)
    first, last = bandwidth_range(Z, dim)
    bandwidths = np.geomspace(first, WIDER * last, BANDWIDTHS)
    b, rho = refined_gradients(Z, psi, Z[rows], shares, dim, bandwidths, last)
    return eigen(opg_matrix(b, rho))[1][:, :dim]


def extensions(Z: Array, fit: IndexFit) -> list[Array]:
    """Return the fit's basis with one more direction, proposed by first and by second moments.

    The test functions are the fit's residuals, so a weak direction is not hidden by strong ones.
    """
    across = complement(fit.eta)
    V = Z @ across
    # Rows of length one, so that no outlier chooses the direction.
    V /= np.sqrt(np.vecdot(V, V) + 1e-6)[:, None]
    residuals = fit.residuals()
    # Products with the scores reveal a direction that acts only in concert with them.
    products = residuals[:, :1] * np.tanh(Z @ fit.eta)
    C = V.T @ orthonormal(np.hstack([residuals, products]))[0]
    N = np.array([(V.T * psi) @ V for psi in orthonormal(residuals)[0].T])
    matrices = C @ C.T, (N @ N).sum(axis=0)
    return [np.c_[fit.eta, across @ eigen(M)[1][:, 0]] for M in matrices]

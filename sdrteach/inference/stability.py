"""How far an estimated subspace and its loadings move when the rows are resampled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..core.data import Data, check_data
from ..core.options import check_count, check_fraction
from ..core.rows import canonical_order
from ..core.subspace import distance
from ..core.types import Array, Column, Seed, Table
from ..core.whitening import Whitening, whiten
from ..results import Reduction, Stability
from .refitting import Estimator, fit_with


def nearest_rotation(eta_star: Array, eta: Array) -> Array:
    r"""Return the orthogonal d x d matrix O that brings :math:`\eta^* O` closest to ``eta``."""
    left, _, right = np.linalg.svd(eta_star.T @ eta)
    return left @ right


def stability(
    X: Table,
    y: Column,
    estimator: Estimator,
    dim: int,
    *,
    confidence: float = 0.95,
    draws: int = 199,
    rng: Seed = None,
) -> Stability:
    r"""Refit an estimator to resampled rows, to see how well the data fix its subspace.

    With :math:`\hat P` and :math:`P^*` the projectors of the fit and of a copy, in whitened
    coordinates, the criteria of Besse and of Ferré (see Portier, 2013, introduction, 2.4) are

    .. math::

        n \, \mathbb{E}^* \operatorname{tr}\{P^* (I - \hat P)\}, \qquad
        \mathbb{E}^* \operatorname{tr}(P^* \hat P) / d .

    Each copy's directions are rotated within their span to match the fit's. An interval is then
    the loading, plus or minus a quantile of the copies' absolute differences from it. So for
    several directions it shows the doubt about the subspace, and not about which direction comes
    first. Coverage is only simulated: see :doc:`/notebooks/12_predictors`. It holds one loading at
    a time, needs a stable subspace, and takes no account of the estimator's bias.

    Parameters
    ----------
    X, y, dim
        As for the estimator.
    estimator
        A function such as ``sdr.sir``, which is called as ``estimator(X, y, dim)``. Set its
        options with ``functools.partial``.
    confidence
        The coverage of each interval.
    draws
        The number of resamples. Each costs one fit.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> sdr.stability(*sdr.datasets.concrete(), sdr.sir, dim=1, rng=0).ferre > 0.98
    True
    """
    confidence, draws = (
        check_fraction("confidence", confidence),
        check_count("draws", draws),
    )
    place = int(np.ceil(confidence * (draws + 1) - 1e-9))
    if not 1 <= place <= draws:
        raise ValueError(
            f"draws={draws} cannot give intervals with confidence={confidence:g}. Raise draws, "
            "and keep confidence strictly between 0 and 1."
        )
    data, fit = check_data(X, y, dim), fit_with(estimator, X, y, dim)
    whitening = whiten(data.X)
    to_white, loadings = whitening.W.T @ whitening.covariance, fit.loadings.to_numpy()
    eta = to_white @ fit.directions

    distances, gaps, refused = [], [], 0
    for copy in _refits(data, whitening, estimator, fit.dim, draws, rng):
        if copy is None:
            refused += 1
            continue
        eta_star = to_white @ copy.directions
        turned = copy.loadings.to_numpy() @ nearest_rotation(eta_star, eta)
        gaps.append(abs(turned - loadings))
        distances.append(distance(eta_star, eta))
    margins = np.sort(gaps, axis=0)[place - 1]
    return Stability(fit, np.array(distances), margins, confidence, refused)


def _refits(
    data: Data,
    whitening: Whitening,
    estimator: Estimator,
    dim: int,
    draws: int,
    rng: Seed,
) -> Iterator[Reduction | None]:
    """Yield ``draws`` fits to resamples, and None for each resample that cannot be fitted.

    That happens when, say, a resample misses the few ones of a column of zeros.
    """
    order = canonical_order(data, whitening(data.X))
    generator, fitted, refused = np.random.default_rng(rng), 0, 0
    while fitted < draws:
        rows = generator.choice(order, data.n)
        X: Any = data.X.read(rows, np.zeros(data.p))
        if data.X.columns is not None:
            X = pd.DataFrame(X, columns=list(data.X.columns))
        try:
            copy = estimator(X, data.y.take(rows), dim)
            fitted += 1
        except ValueError as error:
            copy, refused = None, refused + 1
            if refused > draws:
                raise ValueError(
                    f"Most resamples of the rows cannot be fitted. In the last one: {error}"
                ) from error
        yield copy

"""The three Cramér-von Mises tests: of a dimension, of some predictors, and of a subspace."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.data import Data, check_data, match_columns
from ..core.options import check_count
from ..core.slices import require_means, slice_response
from ..core.subspace import eigen
from ..core.types import Array, Column, Seed, Table
from ..results import Reduction, TestResult
from .null_copies import SortedSample, beside
from .refitting import Estimator, fit_with, labelled
from .wording import SYMMETRIC, directions

METHOD = "Cramér-von Mises statistic, random signs and permutations"


def dimension_test(
    X: Table, y: Column, dim: int, *, draws: int = 999, rng: Seed = None
) -> TestResult:
    r"""Test whether ``dim`` directions are enough, without slices (Portier, 2013, section 2.5.1).

    With :math:`\lambda_1 \ge \dots \ge \lambda_p` the eigenvalues of the matrix :math:`M` of
    :func:`cir`, the statistic for dimension :math:`m` is

    .. math:: T = n \, (\lambda_{m+1} + \dots + \lambda_p).

    A null copy keeps each row's first :math:`m` scores, disturbs the rest, and whitens again. It
    does so either by a random sign for each row or by permuting the rows. Both kinds are drawn,
    and the p-value is the larger of their two. The level is only simulated: see
    :doc:`/notebooks/12_predictors`. The test needs the linearity condition, and cannot see a
    symmetric link. Its time grows as n times ``draws``.

    Parameters
    ----------
    X, y
        As for :func:`sir`. Classes have no order to sum along, so for them :math:`M` is SIR's.
    dim
        The number of directions under the hypothesis: less than p, and less by two or more than
        the number of distinct responses.
    draws
        The number of null copies of each kind.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> sdr.dimension_test(*sdr.datasets.concrete(), dim=0, draws=99, rng=0).pvalue
    0.01
    """
    m, sample = check_count("dim", dim, least=0), _sample(X, y)
    largest = min(sample.data.p, sample.distinct - 1)
    if m >= largest:
        raise ValueError(
            f"dim={m} leaves nothing to test: {sample.data.p} columns and {sample.distinct} "
            f"distinct responses give at most {largest} whatever the data. Lower dim."
        )
    U, V = sample.split(eigen(sample.matrix(sample.Z))[1][:, :m])

    def T(V: Array) -> Array:
        eigenvalues = np.linalg.eigvalsh(sample.matrix(beside(U, V)))[..., ::-1]
        return eigenvalues[..., m:].sum(axis=-1)

    hypothesis = f"{sample.data.y.name} depends on {directions(m)}"
    return _result(hypothesis, T(V), sample.null_draws(T, U, V, draws, rng))


def predictor_test(
    X: Table,
    y: Column,
    columns: Hashable | Iterable[Hashable],
    *,
    draws: int = 999,
    rng: Seed = None,
) -> TestResult:
    r"""Test whether some predictors add anything to the others (Portier, 2013, section 2.5.2).

    With :math:`V` the whitened residuals of those predictors on the others,

    .. math::

        T = n \int \lVert \mathbb{E}_n[V \, \mathbf{1}\{Y \le t\}] \rVert^2 \, dF_n(t).

    The thesis uses the predictors in place of their residuals, and so flags one that is merely
    correlated with an active one. For that marginal test, pass an X that holds only ``columns``.

    Null copies of :math:`V` are made as in :func:`dimension_test`. The level is only simulated: see
    :doc:`/notebooks/12_predictors`. The mean of the tested predictors given the others must be
    linear: if it is curved, add the curved terms to X. The test cannot see a symmetric effect.

    Parameters
    ----------
    X, y, draws, rng
        As for :func:`dimension_test`.
    columns
        A column, or several to be tested together, by name or by position from 0. If any column
        of X is named by a whole number, whole numbers are read as names.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> sdr.predictor_test(*sdr.datasets.concrete(), "age", draws=99, rng=0).pvalue
    0.01
    """
    sample = _sample(X, y)
    data = sample.data
    tested = data.X.marked(columns)
    given = "" if tested.all() else ", given the other columns"
    hypothesis = f"{data.y.name} does not depend on {data.X.describe(tested)}{given}"
    return _given(sample, np.eye(data.p)[:, ~tested], hypothesis, draws, rng)


def subspace_test(
    X: Table,
    y: Column,
    subspace: Estimator | ArrayLike,
    dim: int | None = None,
    *,
    draws: int = 999,
    rng: Seed = None,
) -> TestResult:
    r"""Test whether a subspace holds all that X says about y (Portier, 2013, section 2.5.3).

    With :math:`Q` the projector onto its complement in whitened coordinates, and :math:`M` the
    matrix of :func:`cir`,

    .. math:: T = n \operatorname{tr}(Q M).

    Null copies of :math:`QZ` are made as in :func:`dimension_test`. If the subspace is estimated,
    every copy is fitted afresh, so the test costs twice ``draws`` fits. The level is only
    simulated: see :doc:`/notebooks/12_predictors`. The test needs the linearity condition, and
    cannot see that a direction with a symmetric link is missing.

    Parameters
    ----------
    X, y, draws, rng
        As for :func:`dimension_test`.
    subspace
        An estimator such as ``sdr.dr``, which is called as ``subspace(X, y, dim)``. Or a basis in
        the units of X, with one row for each predictor, chosen without looking at these data.
    dim
        For an estimator, the number of directions: less than p.

    Examples
    --------
    >>> import sdrteach as sdr
    >>> X, y = sdr.datasets.wine()
    >>> sdr.subspace_test(X, y, sdr.sir, dim=1, draws=99, rng=0).pvalue
    0.01
    """
    sample = _sample(X, y)
    data = sample.data
    only = f"{data.y.name} depends on the predictors only through"
    if not callable(subspace):
        B = _basis(data, subspace, dim)
        return _given(sample, B, f"{only} the given subspace", draws, rng)
    if check_count("dim", dim) >= data.p:
        raise ValueError(
            f"dim={dim} leaves nothing to test in {data.p} columns. Lower dim."
        )
    fit = fit_with(subspace, X, y, dim)
    U, V = sample.split(_whitened(sample, fit.directions))
    axes, response = sample.Z.T @ beside(U, V) / data.n, labelled(data, sample.y)

    def refitted(V_star: Array) -> Array:
        statistics = []
        for Z in beside(U, V_star) @ axes.T:
            # The directions are orthonormal, as Z is white.
            eta = subspace(Z, response, fit.dim).directions
            statistics.append(sample.statistic(Z - Z @ eta @ eta.T))
        return np.array(statistics)

    hypothesis = f"{only} the subspace of dimension {dim} that {fit.method} estimates"
    null_draws = sample.null_draws(refitted, U, V, draws, rng)
    return _result(hypothesis, sample.statistic(V), null_draws)


def _given(
    sample: SortedSample, B: Array, hypothesis: str, draws: int, rng: Seed
) -> TestResult:
    """Test whether y depends on X only through B'X, for a fixed B."""
    U, V = sample.split(_whitened(sample, B))
    T = sample.statistic
    return _result(hypothesis, T(V), sample.null_draws(T, U, V, draws, rng))


def _result(hypothesis: str, T: Any, null_draws: Array) -> TestResult:
    # T has no units. Rounded, a value that is 0 in exact arithmetic ties with its like.
    T, null_draws = (np.maximum(t, 0).round(12) for t in (T, null_draws))
    return TestResult.from_draws(hypothesis, METHOD, float(T), null_draws, SYMMETRIC)


def _sample(X: Table, y: Column) -> SortedSample:
    data = check_data(X, y)
    if data.y.classes is not None:
        require_means(data, slice_response(data, None), 1, "this test")
    return SortedSample(data)


def _whitened(sample: SortedSample, B: Array) -> Array:
    """Return eta such that Z eta = (X - mean) B, up to the lengths of its columns."""
    eta = sample.whitening.W.T @ (sample.whitening.covariance @ B)
    eta /= np.maximum(abs(eta).max(axis=0), np.finfo(float).tiny)
    if B.size and np.linalg.svd(eta, compute_uv=False)[-1] < 1e-8:
        raise ValueError("The columns of subspace are zero or dependent. Pass a basis.")
    return eta


def _basis(data: Data, subspace: Any, dim: int | None) -> Array:
    """Check a basis that was chosen in advance. Labelled rows are matched by name."""
    if isinstance(subspace, Reduction):
        raise ValueError(
            "A subspace that was fitted to these data must be refitted in every draw: pass the "
            "estimator and dim. If it was fitted to other data, pass its directions."
        )
    try:
        rows = subspace.T if hasattr(subspace, "loc") else np.transpose(subspace)
        B = match_columns(rows, data.X.columns, data.p).values().T
    except ValueError:
        B = np.full((1, 1), np.nan)
    if (
        not np.isfinite(B).all()
        or B.shape[1] >= data.p
        or dim not in (None, B.shape[1])
    ):
        raise ValueError(
            f"subspace must be an estimator, or finite numbers in {data.p} rows, one for each "
            "column of X, and in fewer columns than that (dim of them, if dim is given)."
        )
    return B

import numpy as np
import pytest
from scipy.linalg import sqrtm

import sdrteach as sdr
from sdrteach.teaching import models
from sdrteach.teaching.models import semiparametric as thesis


def mean_error(model, n, reps, **options):
    fits = (sdr.sp(*model.sample(n, seed), 1, **options) for seed in range(reps))
    return np.mean([model.error(fit) for fit in fits])


@pytest.mark.parametrize("version", ["stable", "printed"])
def test_one_step_is_the_formula(version):
    n = 120
    X, y = thesis.model_ii(p=2).sample(n, 0)
    X = X @ [[1, 0.3], [0, 1]]
    stable = version == "stable"
    W = np.linalg.inv(sqrtm(np.cov(X.T, bias=True))) if stable else np.eye(2)
    U = (X - X.mean(axis=0)) @ W
    x = U - U[:, None]
    rho, h0 = np.linalg.norm(x, axis=2), np.linalg.norm(U, axis=1).mean()
    if stable:
        K = np.exp(-((rho / n ** (-1 / 6)) ** 2) / 2)
    else:  # the radial kernel of order 3 in the plane, up to a factor
        r = np.minimum(rho / (2 * n ** (-1 / 5)), 1)
        K = (1 - r) * (5 - 7.5 * r)
    w = np.maximum(1 - (rho / h0) ** 2, 0) / K.sum(axis=1)
    centre = stable * w @ y / w.sum(axis=1)
    eta = np.einsum("ti,tik->tk", w * (y - centre[:, None]), x)
    expected = W @ np.linalg.eigh(eta.T @ eta)[1][:, -1]
    fit = sdr.sp(X, y, 1, adaptive=False, version=version)
    assert sdr.distance(fit.directions, expected) < 1e-9


def test_the_trend_does_not_leak_across_a_curved_design():
    """Left in, it raises the error from 0.07 to over 0.2."""
    assert mean_error(models.symmetric(models.curved(6), 0.3, shift=1), 400, 6) < 0.12


@pytest.mark.parametrize(
    ("model", "n", "bound"),
    [
        (thesis.model_i(), 150, 0.2),
        (thesis.model_ii(), 150, 0.2),
        (thesis.model_iii(), 150, 0.2),
        (thesis.model_iv(), 200, 0.25),
    ],
)
def test_models_of_the_thesis(model, n, bound):
    assert mean_error(model, n, 30) < bound


def test_adapting_as_printed_makes_things_worse():
    model = thesis.model_iii()
    start = mean_error(model, 150, 10, version="printed", adaptive=False)
    assert mean_error(model, 150, 10, version="printed") > 1.5 * start
    assert mean_error(model, 150, 10, version="corrected") < start


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("adaptive", [True, False])
@pytest.mark.parametrize(
    "column",
    [lambda rng: rng.random(300) < 0.2, lambda rng: rng.poisson(0.3, 300)],
    ids=["boolean", "counts"],
)
@pytest.mark.parametrize(
    ("link", "B", "bound"),
    [
        (lambda u, v: v, [0, 0, 0, 1], 0.08),
        (lambda u, v: u + v, [1, 0, 0, 1], 0.06),
        (lambda u, v: u**2 + v, np.eye(4)[:, [0, 3]], 0.08),
        (lambda u, v: u * v, np.eye(4)[:, [0, 3]], 0.2),
    ],
    ids=["alone", "sum", "second direction", "product"],
)
def test_a_column_with_few_values(link, B, bound, column, adaptive):
    errors = []
    for rng in map(np.random.default_rng, range(5)):
        v = column(rng)
        X = np.c_[rng.normal(size=(300, 3)), (v - v.mean()) / v.std()]
        y = link(X[:, 0], X[:, 3]) + 0.3 * rng.normal(size=300)
        fit = sdr.sp(X, y, np.ndim(B), adaptive=adaptive)
        errors.append(sdr.distance(fit.directions, B))
    assert np.mean(errors) < bound


@pytest.mark.parametrize(("ties", "finished"), [(1, False), (20, False), (21, True)])
def test_planes_finish_only_when_over_a_fifth_of_the_rows_tie(ties, finished):
    X, y = thesis.model_iii(p=3).sample(100, 0)
    X[:ties, 1] = 0.5
    untied = X + 1e-10 * np.random.default_rng(1).normal(size=X.shape)
    gap = sdr.distance(sdr.sp(X, y, 1).directions, sdr.sp(untied, y, 1).directions)
    assert (gap > 1e-6) == finished


@pytest.mark.parametrize("printed", [False, True])
def test_moments_of_the_beta_design(printed):
    model = thesis.model_iv(0.75, p=3, printed=printed)
    X, _ = model.sample(50_000, 0)
    np.testing.assert_allclose(X.mean(axis=0), model.design.mean, atol=0.01)
    np.testing.assert_allclose(np.cov(X.T), model.design.covariance, atol=0.01)


def test_limits():
    X, y = thesis.model_iii(p=21).sample(50_001, 0)
    with pytest.raises(ValueError, match=r"at most 50,000.*mave"):
        sdr.sp(X, y, 1)
    X, y = X[:100], y[:100]
    with pytest.raises(ValueError, match="at most 20"):
        sdr.sp(X, y, 1, version="printed")
    with pytest.raises(ValueError, match="Unknown version"):
        sdr.sp(X, y, 1, version="best")


def test_it_says_so_when_it_is_opg():
    X, y = sdr.datasets.concrete()
    fit = sdr.sp(X, y, 1)
    assert (
        fit.method == "OPG started from SP" and "'slag'" in repr(fit).splitlines()[-1]
    )
    assert sdr.sp(X > X.median(), y, 1).method == "OPG"
    assert sdr.sp(X[["cement", "water"]], y, 1).method == "SP"

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import sdrteach as sdr
from sdrteach.inverse import dependence
from sdrteach.teaching import models
from tests import reference
from tests.estimators import each
from tests.inverse.naive import (
    CLASSES,
    KNOWN,
    I,
    J,
    N,
    X,
    assert_decomposes,
    whitened,
    y,
)

both = pytest.mark.parametrize("moments", [None, KNOWN], ids=["estimated", "known"])


@pytest.mark.parametrize("name", reference.TABLES)
def test_save_and_phd_match_r(name):
    X, y, slices, results = reference.load(name)
    p = X.shape[1]
    reference.assert_matches(sdr.save(X, slices, p), results["save"])
    reference.assert_matches(sdr.phd(X, y, p), results["phdres"])
    reference.assert_matches(sdr.phd(X, y, p, residuals=False), results["phdy"])


@both
def test_sir2_and_hybrids(moments):
    Z, W = whitened(moments)
    groups = [(j.mean(), Z[j == 1]) for j in J.T]
    sir = sum(pi * np.outer(z.mean(axis=0), z.mean(axis=0)) for pi, z in groups)
    V = [(pi, np.cov(z.T, bias=True)) for pi, z in groups]
    mean = sum(pi * v for pi, v in V)
    sir2 = sum(pi * v @ v for pi, v in V) - mean @ mean
    save = sum(pi * (I - v) @ (I - v) for pi, v in V)
    S = [(pi, z.T @ z / len(z)) for pi, z in groups]
    B = [(pi, s - np.linalg.eigvalsh(s)[2] * I) for pi, s in S]
    assert_decomposes(sdr.sir2(X, CLASSES, 2, moments=moments), sir2, W)
    for options, M in [
        ({}, (sir + save) / 2),
        (
            {"first": "sir squared", "second": "sir2", "weight": 0.7},
            0.7 * sir @ sir + 0.3 * sir2,
        ),
        ({"second": "tf2"}, (sir + sum(pi * b @ b for pi, b in B)) / 2),
    ]:
        assert_decomposes(sdr.hybrid(X, CLASSES, 2, moments=moments, **options), M, W)


def test_dr_is_made_of_the_differences_between_rows():
    Z, W = whitened(None)
    M = 0
    for j in J.T:
        for k in J.T:
            differences = (Z[j == 1, None] - Z[k == 1]).reshape(-1, 5)
            gap = 2 * I - differences.T @ differences / len(differences)
            M += j.mean() * k.mean() * gap @ gap
    assert_decomposes(sdr.dr(X, CLASSES, 2), M / 2, W)


def test_dependence_is_pearsons_statistic_whatever_the_sign():
    fifths = np.eye(5)[X[:, 1].argsort().argsort() * 5 // N]
    for u in (X[:, 1], -X[:, 1]):
        assert N * dependence(u, CLASSES.codes) == pytest.approx(
            chi2_contingency(J.T @ fifths).statistic
        )


@both
@pytest.mark.parametrize("select", ["dependence", "eigenvalue"])
def test_tf2_with_one_function_shows_its_eigenvalues(moments, select):
    Z, W = whitened(moments)
    values, vectors = np.linalg.eigh(Z.T @ np.diag(np.tanh(y - 4)) @ Z / N)
    options = {"normalise": False, "select": select, "moments": moments}
    fit = sdr.tf2(X, y - 4, 1, family=np.tanh, **options)
    np.testing.assert_allclose(np.sort(fit.eigenvalues), values)
    assert sdr.distance(fit.directions, W @ vectors[:, -1]) < 1e-8


@both
@pytest.mark.parametrize(
    ("response", "options", "psi"),
    [
        (CLASSES, {}, J / np.sqrt(J.mean(axis=0))),
        (
            y,
            {"family": [np.tanh, np.abs], "normalise": False},
            np.c_[np.tanh(y), abs(y)],
        ),
    ],
)
def test_tf2_with_several_functions(moments, response, options, psi):
    Z, W = whitened(moments)
    M, levels = [Z.T @ np.diag(f) @ Z / N for f in psi.T], psi.mean(axis=0)
    for _ in range(3):
        total = sum((m - a * I) @ (m - a * I) for m, a in zip(M, levels, strict=True))
        rest = np.linalg.eigh(total).eigenvectors[:, :-1]
        levels = [np.trace(rest.T @ m @ rest) / 4 for m in M]
    fit = sdr.tf2(X, response, 1, select="eigenvalue", moments=moments, **options)
    fit.eigenvalues = np.sort(fit.eigenvalues)[::-1]
    assert_decomposes(fit, total, W)


@both
@pytest.mark.parametrize("power", [1, 2])
def test_a_step_of_of2(moments, power):
    Z, W = whitened(moments)

    def decompose(alpha):
        values, vectors = np.linalg.eigh(Z.T @ np.diag(J @ alpha) @ Z / N)
        order = np.argsort(-abs(values - np.median(values)))
        return values[order], vectors[:, order[:2]]

    start = np.array([0.1, 0.2, 0.1, 0.4, 0.9])
    values, eta = decompose(start)
    D, U = np.diag(1 / (values[:2] - values[2:].mean())), Z @ eta
    noise = ((Z - U @ eta.T) ** 2).sum(axis=1)
    A = U.T @ np.diag(noise * (J @ start) ** power) @ U
    alpha = np.array(
        [
            np.trace(D @ A @ D @ (U.T @ np.diag(j) @ U - noise @ j / 3 * np.eye(2)) @ D)
            / np.trace(U.T @ np.diag(noise * j) @ U @ D @ D)
            for j in J.T
        ]
    )
    alpha /= np.sqrt(np.mean((J @ alpha) ** 2))
    options = {"select": "eigenvalue", "squared": power == 2, "moments": moments}
    fit = sdr.of2(X, CLASSES, 2, start=start, iterations=1, **options)
    np.testing.assert_allclose(fit.weights, alpha, atol=1e-7)
    assert sdr.distance(fit.directions, W @ decompose(alpha)[1]) < 1e-6


def test_of2_is_far_better_than_save_on_spherical_shells():
    model = models.model_4(spherical=True)
    samples = [model.sample(500, seed) for seed in range(15)]
    of2, save = (
        np.mean([model.error(f(*s, 1)) for s in samples]) for f in (sdr.of2, sdr.save)
    )
    assert of2 < save / 3


@pytest.mark.parametrize("method", [sdr.tf2, sdr.of2])
@pytest.mark.parametrize(
    "model",
    [models.model_1(2), models.model_4(2), models.model_5(3), models.model_7(3)],
)
def test_the_signal_is_found_when_it_holds_the_median_eigenvalue(method, model):
    for seed in range(5):
        assert model.error(method(*model.sample(2_000, seed), model.dim)) < 0.3


@each(known=True)
def test_follows_linear_maps_of_x(estimator):
    A = np.random.default_rng(0).normal(size=(5, 5))
    assert (
        sdr.distance(A @ estimator(X @ A, y).directions, estimator(X, y).directions)
        < 1e-6
    )


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (sdr.hybrid, {"weight": 2}, "between 0 and 1"),
        (sdr.hybrid, {"second": "phd"}, "Unknown second"),
        (sdr.tf2, {"select": "gap"}, "Unknown select"),
        (sdr.tf2, {"family": np.ones_like}, "are equal"),
        (sdr.of2, {"slices": 3, "start": [1, 2]}, "3 finite numbers"),
        (sdr.of2, {"slices": 3, "start": [1, 1, 1]}, "not all equal"),
    ],
)
def test_impossible_options(method, options, message):
    with pytest.raises(ValueError, match=message):
        method(X, y, 1, **options)


def test_phd_refuses_an_exact_line():
    with pytest.raises(ValueError, match="residuals are all zero"):
        sdr.phd(X, X[:, 0] - X[:, 3] + 1e8, 1)

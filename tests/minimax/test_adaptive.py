"""What adaptive_regression finds, and what its result offers."""

import numpy as np
import pandas as pd
import pytest

import sdrteach as sdr
from sdrteach.teaching import models
from sdrteach.teaching.models.holder import holder, weierstrass


@pytest.fixture(scope="module")
def mixed():
    model = models.mixed(models.normal(5, 0.5), noise=0.3)
    X, y = model.sample(500, rng=0)
    return model, X, y, sdr.adaptive_regression(X, y, rng=0)


@pytest.mark.parametrize("noise", [0.03, 0.5])
@pytest.mark.parametrize(
    ("dim", "link"),
    [
        (1, lambda u: np.exp(-2 * u[:, 0] ** 2) * 2),
        (1, lambda u: abs(u[:, 0])),
        (1, lambda u: np.sin(3 * u[:, 0])),
        (2, lambda u: np.tanh(2 * u).prod(axis=1)),
        (2, lambda u: abs(u).sum(axis=1)),
        (2, lambda u: u[:, 0] * np.sin(2 * u[:, 1])),
    ],
)
def test_the_dimension_and_the_subspace_are_found(dim, link, noise):
    model = models.Model(models.normal(6, 0.5), lambda u, e: link(u) + noise * e, dim)
    fits = [sdr.adaptive_regression(*model.sample(500, k), rng=k) for k in range(4)]
    assert sum(f.dim == dim and model.error(f.directions) < 0.3 for f in fits) >= 3


def test_twenty_predictors():
    model = models.rational(models.normal(20), noise=0.2)
    fit = sdr.adaptive_regression(*model.sample(1500, rng=0), rng=0)
    assert fit.dim == 2 and model.error(fit.directions) < 0.2
    assert len(fit.risks) == 20 and np.all(np.diff(fit.risks) <= 0)


def test_a_skewed_product_is_not_put_down_to_a_few_rows():
    X = np.random.default_rng(0).lognormal(size=(200, 4))
    assert sdr.adaptive_regression(X, X[:, 0] * X[:, 1], rng=0).dim == 2


def test_noise_alone_and_a_line_alone_need_one_index():
    X, y = models.linear(models.normal(5), noise=0).sample(300, rng=0)
    line = sdr.adaptive_regression(X, y, rng=0)
    assert (line.dim, line.size) == (1, 1)
    np.testing.assert_allclose(line.predict(X), y, atol=1e-3)
    noise = np.random.default_rng(1).standard_normal(300)
    assert sdr.adaptive_regression(X, noise, rng=0).dim == 1


def test_the_reduced_dimension_depends_on_the_features():
    X, e = models.Model(models.uniform(4), lambda u, e: e).sample(600, rng=0)
    radius = np.sum((X - 0.2) ** 2, axis=1)
    y = np.sin(radius / 2) + 0.2 * e
    assert sdr.adaptive_regression(X, y, rng=0).dim == 4
    for features in ("squares", lambda X: np.hstack([X, X**2])):
        fit = sdr.adaptive_regression(X, y, features=features, rng=0)
        assert fit.dim == 1
        assert abs(np.corrcoef(fit.transform(X)[:, 0], radius)[0, 1]) > 0.99


@pytest.mark.parametrize(("dim", "size"), [(1, 1), (5, 2)])
def test_the_smallest_sieves_are_ordinary_least_squares(mixed, dim, size):
    _, X, y, _ = mixed
    terms = np.column_stack([np.ones(len(X)), X])
    if size == 2:
        terms = np.einsum("ij,ik->ijk", terms, terms).reshape(len(X), -1)
    naive = (terms @ np.linalg.lstsq(terms, y)[0]).clip(y.min(), y.max())
    fit = sdr.adaptive_regression(X, y, dim=dim, size=size, rng=0)
    assert (fit.dim, fit.size) == (dim, size)
    np.testing.assert_allclose(fit.predict(X), naive, atol=0.05)


def test_the_result_holds_its_inner_map_link_and_risks(mixed):
    _, X, y, fit = mixed
    u = fit.transform(X)
    np.testing.assert_allclose(u, (X - X.mean(axis=0)) @ fit.directions, atol=1e-12)
    np.testing.assert_allclose(u.var(axis=0), 1)
    np.testing.assert_allclose(fit.link(u), fit.predict(X))
    np.testing.assert_allclose(fit.link(u[0]), fit.predict(X[0]))
    for dim, risk in fit.table["training"].items():
        error = np.mean((y - fit.refit(dim=dim).predict(X)) ** 2) / y.var()
        assert error == pytest.approx(risk, rel=0.02)
        assert fit.risks[dim - 1] == fit.table["training"].iloc[:dim].min()
    assert "dimension 2" in repr(fit) and "<table" in fit._repr_html_()
    np.testing.assert_array_equal(fit.plot().lines[0].get_ydata(), fit.risks)


def test_refitting_trades_bias_for_variance_and_leaves_the_fit_alone():
    X, y = holder(models.normal(3), 1.5, noise=1).sample(3000, rng=0)
    fit = sdr.adaptive_regression(X[:600], y[:600], dim=1, rng=0)
    before, truth = fit.predict(X), weierstrass(X[:, 0], 1.5)
    small, middling, large = (
        np.mean((fit.refit(size=size).predict(X) - truth) ** 2) for size in (3, 20, 200)
    )
    assert middling < min(small, large) / 1.5
    np.testing.assert_array_equal(fit.predict(X), before)


def test_the_threshold_is_paris_s_rule(mixed):
    _, X, y, fit = mixed
    gap = fit.risks[0] - fit.risks[-1]
    for threshold, dim in [(1.01 * gap, 1), (0.99 * gap, 2)]:
        assert sdr.adaptive_regression(X, y, threshold=threshold, rng=0).dim == dim


def test_truncation_replaces_far_responses_by_the_mean(mixed):
    _, X, y, _ = mixed
    by_hand = np.where(abs(y - y.mean()) <= 2 * y.std(), y, y.mean())
    fits = [
        sdr.adaptive_regression(X, y, dim=5, size=2, truncation=2, rng=0),
        sdr.adaptive_regression(X, by_hand, dim=5, size=2, rng=0),
    ]
    predicted = fits[0].predict(X).clip(by_hand.min(), by_hand.max())
    np.testing.assert_allclose(predicted, fits[1].predict(X), atol=0.05)


@pytest.mark.parametrize("features", ["linear", "squares"])
def test_far_predictions_stay_within_the_responses(mixed, features):
    _, X, y, _ = mixed
    fit = sdr.adaptive_regression(X * 1e-7, y, features=features, rng=0)
    for factor in (1, 1e9, 1e307):
        predicted = fit.predict(X * factor)
        assert np.all((y.min() <= predicted) & (predicted <= y.max()))


def test_concrete_is_predicted_far_better_than_by_a_line():
    X, y = sdr.datasets.concrete()
    new = pd.Series(np.arange(len(y)) % 4 == 0)
    fit = sdr.adaptive_regression(X[~new], y[~new], rng=0)
    terms = np.column_stack([np.ones(len(X)), X])
    line = terms[new] @ np.linalg.lstsq(terms[~new], y[~new])[0]
    error = np.mean((fit.predict(X[new]) - y[new]) ** 2)
    assert error < np.mean((line - y[new]) ** 2) / 2

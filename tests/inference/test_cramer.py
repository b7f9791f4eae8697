"""The thesis's statistic."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import sdrteach as sdr
from sdrteach.teaching import models

dimension_test, predictor_test, subspace_test = (
    partial(test, statistic="cramer")
    for test in (sdr.dimension_test, sdr.predictor_test, sdr.subspace_test)
)


@pytest.fixture
def sample():
    X, y = models.rational(models.normal(4, 0.6)).sample(80, 0)
    return pd.DataFrame(X, columns=list("abcd")), np.round(y, 1)


def by_definition(X, y, tested, given):
    """The statistic of the residuals of X @ tested on X @ given, with no cumulative sum."""
    X = np.asarray(X - X.mean())
    R = X @ tested - X @ given @ np.linalg.lstsq(X @ given, X @ tested)[0]
    G = (y[None, :] <= y[:, None]) @ R / len(y)
    return np.trace(np.linalg.solve(R.T @ R / len(y), G.T @ G))


def test_statistics_against_their_definitions(sample):
    X, y = sample
    E, B = np.eye(4), sdr.dr(X, y, 1).directions
    result = predictor_test(X, y, ["b", "d"], draws=1)
    assert result.statistic == pytest.approx(by_definition(X, y, E[:, 1::2], E[:, ::2]))
    for subspace in B, sdr.dr:
        result = subspace_test(X, y, subspace, 1, draws=1)
        assert result.statistic == pytest.approx(by_definition(X, y, E[:, 1:], B))
    trailing = sdr.cir(X, y, 1).eigenvalues[1:].sum()
    assert dimension_test(X, y, 1, draws=1).statistic == pytest.approx(80 * trailing)


def test_classes_use_the_matrix_of_sir():
    X, y = sdr.datasets.wine()
    expected = sdr.rank_test(X, y, 1, calibration="chi2").statistic
    assert dimension_test(X, y, 1, draws=1).statistic == pytest.approx(expected)


def test_the_three_tests_meet(sample):
    """Refitting CIR is the test of dimension, and a subspace of axes is a set of predictors."""
    pairs = [
        (subspace_test, (sdr.cir, 1), dimension_test, 1),
        (
            subspace_test,
            ([[2, 1], [0, 0], [1, 0], [0, 0]],),
            predictor_test,
            [1, 3],
        ),
    ]
    for one, arguments, other, argument in pairs:
        np.testing.assert_allclose(
            one(*sample, *arguments, draws=20, rng=0).null_draws,
            other(*sample, argument, draws=20, rng=0).null_draws,
        )


@pytest.mark.parametrize(
    ("test", "low", "high"),
    [
        (lambda X, y, **o: predictor_test(X, y, 1, **o), 0.015, 0.08),
        (lambda X, y, **o: predictor_test(X, y, 0, **o), 0.9, 1),
        (lambda X, y, **o: predictor_test(X[:, 1], y, 0, **o), 0.9, 1),
        (lambda X, y, **o: dimension_test(X, y, 1, **o), 0.015, 0.08),
        (lambda X, y, **o: dimension_test(X, y, 0, **o), 0.9, 1),
    ],
    ids=["inactive", "active", "marginal", "true dimension", "too low"],
)
def test_rates_on_correlated_predictors(test, low, high):
    rng, model = np.random.default_rng(0), models.linear(models.normal(4, 0.9))
    results = [test(*model.sample(100, rng), draws=19, rng=rng) for _ in range(400)]
    assert low <= np.mean([result.pvalue <= 0.05 for result in results]) <= high


def test_level_for_a_rare_column_and_a_rare_event():
    """Random signs alone reject a quarter of the time."""
    rng = np.random.default_rng(0)
    X = np.c_[np.arange(200) < 8, rng.normal(size=(200, 3))]
    events = (rng.permutation(200) < 20 for _ in range(300))
    pvalues = [predictor_test(X, y, 0, draws=19, rng=rng).pvalue for y in events]
    assert np.mean(np.array(pvalues) <= 0.05) < 0.075


def test_level_when_the_spread_of_a_column_follows_that_of_the_response():
    """Permutations alone reject far too often."""
    rng, pvalues = np.random.default_rng(0), []
    for u, v, e in rng.normal(size=(300, 3, 200)):
        X, y = np.c_[u, v * u**2], u**2 + e > 4
        pvalues.append(predictor_test(X, y, 1, draws=19, rng=rng).pvalue)
    assert np.mean(np.array(pvalues) <= 0.05) < 0.09

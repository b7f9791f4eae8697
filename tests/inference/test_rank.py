import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, stats

import sdrteach as sdr
from sdrteach.inference.rank.second_order import nearest
from sdrteach.inference.rank.tests import RankTests
from sdrteach.teaching import models
from tests import reference

N, P, H = 120, 4, 4


@pytest.fixture
def sample():
    """Correlated predictors, and slices of unequal sizes."""
    X, y = models.rational(models.normal(P, 0.5)).sample(N, 0)
    return X, np.digitize(y, np.quantile(y, [0.2, 0.5, 0.75]))


def terms(X, labels):
    """The thesis's K_i, with all H indicators and so a singular covariance."""
    J = np.eye(H)[labels]
    return (X - X.mean(axis=0))[:, :, None] * (J - J.mean(axis=0))[:, None, :]


def rate(test, model, n, samples):
    rng = np.random.default_rng(0)
    return np.mean([test(*model.sample(n, rng), rng) <= 0.05 for _ in range(samples)])


@pytest.mark.parametrize("table", reference.TABLES)
def test_lis_test_agrees_with_r(table):
    X, _, slices, results = reference.load(table)
    expected = results["sir"]["dimension_test"]
    for m in range(2):
        result = sdr.rank_test(X, slices, m, calibration="chi2")
        assert result.statistic == pytest.approx(expected["stat"][m], rel=1e-9)
        assert result.pvalue == pytest.approx(expected["p"][m], abs=1e-9)


def test_the_thesis_statistics_against_their_formulas(sample):
    K = terms(*sample)
    M, Gamma = K.mean(axis=0), np.cov(K.reshape(N, -1).T)
    U, s, Vt = np.linalg.svd(M)
    Q = np.kron(U[:, 1:] @ U[:, 1:].T, Vt[1:].T @ Vt[1:])
    Omega, z = Q @ Gamma @ Q, Q @ M.ravel()
    weight = np.linalg.pinv(Gamma, rtol=1e-10)

    def discrepancy(ab):
        gap = (M - np.outer(ab[:P], ab[P:])).ravel()
        return N * gap @ weight @ gap

    expected = {
        "singular": N * (s[1:] ** 2).sum(),
        "wald": N * z @ np.linalg.pinv(Omega, rtol=1e-10) @ z,
        "discrepancy": optimize.minimize(discrepancy, np.r_[s[0] * U[:, 0], Vt[0]]).fun,
    }
    df = (P - 1) * (H - 2)
    for name, value in expected.items():
        result = sdr.rank_test(*sample, 1, statistic=name, whiten=False, draws=1)
        assert result.statistic == pytest.approx(value, rel=1e-5)
        if name != "singular":
            limit = sdr.rank_test(
                *sample, 1, statistic=name, whiten=False, calibration="chi2"
            )
            assert limit.pvalue == pytest.approx(stats.chi2.sf(value, df), rel=1e-4)
    for name in "wood", "rescaled", "adjusted":
        law = sdr.weighted_chi2(np.linalg.eigvalsh(Omega)[-df:], name)
        result = sdr.rank_test(*sample, 1, calibration=name, whiten=False)
        assert result.pvalue == pytest.approx(law.sf(expected["singular"]))


def test_theorem_1_13_against_its_formula(sample):
    X, labels = sample
    Z = (X - X.mean(axis=0)) @ np.linalg.inv(linalg.sqrtm(np.cov(X.T, bias=True)))
    J = np.eye(H)[labels]
    psi = (J - J.mean(axis=0)) / np.sqrt(J.mean(axis=0))
    U, s, Vt = np.linalg.svd(Z.T @ psi / N)
    Delta = (((Z @ U[:, 1:]) ** 2).mean(axis=1) * psi.T) @ psi / N
    omega = np.linalg.eigvalsh(Vt[1:] @ Delta @ Vt[1:].T)[1:]
    expected = sdr.weighted_chi2(omega.repeat(P - 1)).sf(N * (s[1:] ** 2).sum())
    result = sdr.rank_test(X, labels, 1, calibration="weighted")
    assert result.pvalue == pytest.approx(expected)


class Constant:
    """Stands in for a generator: the multipliers depend only on how many are asked for."""

    def standard_normal(self, shape):
        return np.full(shape, shape[-1] / 10 - 3)


def test_a_studentised_draw_is_the_mean_and_covariance_of_the_weighted_terms(sample):
    X, labels = sample
    K = terms(X, labels)
    weighted = (np.bincount(labels)[labels] / 10 - 3)[:, None, None] * (
        K - K.mean(axis=0)
    )
    multipliers = RankTests(X, labels, 1, False, H).multipliers
    (mean,), (Gamma,) = multipliers.studentised_errors(Constant(), 1)
    expected = weighted.mean(axis=0)
    np.testing.assert_allclose(mean @ mean.T, expected @ expected.T, atol=1e-12)
    spectrum = np.linalg.eigvalsh(np.cov(weighted.reshape(N, -1).T))[P:]
    np.testing.assert_allclose(np.linalg.eigvalsh(Gamma), spectrum, atol=1e-12)


def test_direct_normal_draws_have_the_covariance_of_multiplied_terms(sample):
    tests = RankTests(*sample, 1, False, H)
    noise = tests.multipliers.normal_errors(np.random.default_rng(0), 50_000)
    ratio = np.linalg.solve(
        tests.matrix.Gamma / N, np.cov(noise.mT.reshape(50_000, -1).T)
    )
    np.testing.assert_allclose(np.linalg.eigvals(ratio).real, 1, atol=0.06)


def test_default_level_with_many_moments_for_the_rows():
    """Without pooling the rate is about 2%."""
    model = models.Model(models.student(10), lambda u, e: e)

    def test(X, y, rng):
        return sdr.rank_test(X, y, 0, draws=39, rng=rng).pvalue

    assert 0.025 <= rate(test, model, 100, 2_000) <= 0.075


def test_default_level_for_a_rare_column_and_a_rare_event():
    """Without pooling the rate is about 40%."""
    rng, x = np.random.default_rng(0), np.arange(200) < 8
    results = [
        sdr.rank_test(x, rng.permutation(200) < 20, 0, rng=rng) for _ in range(200)
    ]
    assert np.mean([result.pvalue <= 0.05 for result in results]) < 0.075


def test_unwhitened_test_fails_when_a_unit_changes_and_the_default_does_not():
    def test(whiten):
        return lambda X, y, rng: (
            sdr.rank_test(
                X * [1, 1, 1, 1, 1, 10], y, 1, whiten=whiten, draws=39, rng=rng
            ).pvalue
        )

    model = models.linear(models.normal(6), 0.1)
    assert rate(test(False), model, 100, 100) > 0.45
    assert 0.02 < rate(test(True), model, 100, 400) < 0.09


def test_second_order_projection_removes_a_multiple_of_the_identity():
    rng = np.random.default_rng(0)
    eta = np.linalg.qr(rng.normal(size=(5, 2))).Q
    exact = eta @ rng.normal(size=(3, 2, 6)) + rng.normal(size=(3, 1, 1)) * np.eye(5, 6)
    np.testing.assert_allclose(nearest(exact, 2), exact, atol=1e-4)
    assert abs(nearest(exact, 1) - exact).max() > 0.1


@pytest.mark.parametrize(
    ("design", "n", "m", "order", "low", "high"),
    [
        (models.normal(6), 100, 0, 1, 0, 0.1),
        (models.normal(6), 100, 0, 2, 0.8, 1),
        (models.normal(6), 100, 1, 2, 0.02, 0.11),
        (models.student(6), 500, 1, 2, 0.01, 0.1),
    ],
    ids=["blind", "power", "level", "elliptical level"],
)
def test_symmetric_link(design, n, m, order, low, high):
    def test(X, y, rng):
        return sdr.rank_test(X, y, m, order=order, draws=39, rng=rng).pvalue

    assert low <= rate(test, models.symmetric(design), n, 250) <= high


def test_second_order_copies_allow_for_the_estimated_mean():
    """If they do not, a strong linear effect makes them three times too large."""
    model = models.linear(models.normal(2), 0.1)
    results = [
        sdr.rank_test(
            *model.sample(400, seed), 1, order=2, slices=2, draws=39, rng=seed
        )
        for seed in range(400)
    ]
    copies = np.mean([result.null_draws for result in results])
    assert 0.8 < np.mean([result.statistic for result in results]) / copies < 1.25


def test_estimate_rank_is_the_sequence_of_tests():
    X, y = models.rational(models.normal(6), 0.1).sample(500, 0)
    found = sdr.estimate_rank(X, y, level=0.002, rng=3)
    assert found.rank == 2 and "Estimated rank: 2" in repr(found)
    assert found.table["rejected"].tolist() == [True, True, False]
    pvalues = [sdr.rank_test(X, y, m, rng=3).pvalue for m in range(3)]
    assert found.table["pvalue"].tolist() == pvalues


def test_estimate_rank_at_both_ends():
    capped = sdr.estimate_rank(*sdr.datasets.wine(), rng=0)
    assert capped.rank == 2 and "Every rank was rejected" in repr(capped)
    X, y = models.symmetric(models.normal(4)).sample(300, 0)
    ranks = [sdr.estimate_rank(X, y, level=0.002, order=k, rng=0).rank for k in (1, 2)]
    assert ranks == [0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rank": 2, "slices": 3}, "with 3 slices or classes.*raise slices"),
        ({"rank": 4, "order": 2}, "with 4 columns.*Lower rank"),
        ({"rank": -1}, "rank must be"),
        ({"statistic": "t"}, "Unknown statistic"),
        ({"calibration": "exact"}, "Unknown calibration"),
        (
            {"statistic": "wald", "calibration": "wood"},
            "Choose from 'bootstrap', 'chi2'",
        ),
        ({"whiten": False, "calibration": "chi2"}, "does not hold"),
        ({"whiten": "no"}, "True or False"),
        ({"order": 3}, "1 or 2"),
        ({"order": 2, "statistic": "wald"}, "order=2 needs the default"),
        ({"slices": 1}, "slices must be"),
    ],
)
def test_impossible_requests(sample, options, message):
    with pytest.raises(ValueError, match=message):
        sdr.rank_test(*sample, **{"rank": 1} | options)


@pytest.mark.parametrize("statistic", ["wald", "discrepancy"])
@pytest.mark.parametrize("calibration", ["bootstrap", "chi2"])
def test_a_covariance_that_cannot_be_inverted(statistic, calibration):
    X, y = models.linear(models.normal(6)).sample(200, 0)
    options = {"statistic": statistic, "calibration": calibration}
    with pytest.raises(ValueError, match="24 moments, and 20 rows are too few"):
        sdr.rank_test(X[:20], y[:20], 1, **options)
    with pytest.raises(ValueError, match=r"singular.*statistic='singular'"):
        sdr.rank_test(X, [*"aabbcc"] + ["d"] * 194, 1, **options)


def test_other_limits(sample):
    X, y = sample
    with pytest.raises(ValueError, match="no p-value can be as small"):
        sdr.estimate_rank(X, y, draws=9)
    with pytest.raises(ValueError, match="X has one column"):
        sdr.rank_test(X[:, 0], y, 0, order=2)
    with pytest.raises(ValueError, match="too small for order=2"):
        sdr.rank_test(X[:14], np.arange(14), 0, order=2)
    with pytest.raises(ValueError, match="at most 100 columns"):
        sdr.rank_test(np.eye(N, 101), y, 0, order=2)
    X = np.random.default_rng(0).normal(size=(2_000, 30))
    classes = pd.Categorical(np.arange(2_000) % 80)
    with pytest.raises(ValueError, match=r"2,370 moments.*calibration='weighted'"):
        sdr.rank_test(X, classes, 0)
    assert sdr.rank_test(X, classes, 0, calibration="weighted").pvalue > 1e-3


def test_the_result_does_not_offer_the_rank_as_the_number_of_directions():
    printed = repr(sdr.estimate_rank(*sdr.datasets.wine(), rng=0))
    assert (
        "only under the linearity condition" in printed and "dimension_test" in printed
    )

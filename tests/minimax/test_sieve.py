"""The sieve and the least-squares fit in it, against their formulas written out naively."""

from itertools import product

import numpy as np
import pytest

from sdrteach import distance
from sdrteach.minimax.composite import EXACT, Composite, FeatureSample, descend
from sdrteach.minimax.sieve import Sieve, count_terms


@pytest.mark.parametrize(("dim", "size"), [(1, 30), (2, 7), (4, 3)])
def test_terms_are_all_products_of_chebyshev_polynomials(dim, size):
    sieve, u = Sieve(dim, size), np.random.default_rng(0).normal(0, 2, (dim, 40))
    degrees = [j for j in product(range(size + 1), repeat=dim) if sum(j) <= size]
    assert sorted(map(tuple, sieve.degrees)) == degrees
    assert count_terms(dim, size) == len(degrees)
    angles = np.pi / 2 - np.arctan(u / (2 + 3 / size))
    naive = np.cos(sieve.degrees[:, :, None] * angles).prod(axis=1)
    np.testing.assert_allclose(sieve(u), naive, atol=1e-12)


@pytest.mark.parametrize(("dim", "size"), [(1, 1), (3, 2), (1, 20), (2, 7), (4, 3)])
def test_gradient_matches_differences(dim, size):
    rng, sieve = np.random.default_rng(1), Sieve(dim, size)
    u, c = rng.standard_normal((dim, 30)), rng.standard_normal(count_terms(dim, size))
    steps = 1e-6 * np.eye(dim)[:, :, None]
    naive = [c @ (sieve(u + h) - sieve(u - h)) / 2e-6 for h in steps]
    np.testing.assert_allclose(sieve.gradient(u, sieve(u), c), naive, atol=1e-6)


@pytest.mark.parametrize("sizes", [[1] * 60, [1] * 20 + [2, 3, 3, 15] * 6])
def test_errors_match_refitting_without_each_unit(sizes):
    rng = np.random.default_rng(2)
    unit = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    F, y = rng.standard_normal((3, len(unit))), rng.standard_normal(len(unit))
    A = rng.standard_normal((3, 2))
    fit = Composite(FeatureSample(F, y, unit if max(sizes) > 1 else None), A, 3)
    naive = []
    for i, label in enumerate(unit):
        rest = Composite(FeatureSample(F[:, unit != label], y[unit != label]), A, 3)
        predicted = rest.coefficients @ fit.sieve(fit.u)[:, i]
        naive.append((y[i] - predicted.clip(y.min(), y.max())) ** 2 + EXACT)
    factor = (1 - (5 + fit.risk) / (fit.worth - 10)) ** -2
    np.testing.assert_allclose(fit.errors, np.multiply(naive, factor), rtol=1e-5)


def test_copies_are_worth_one_row_and_unrelated_members_of_a_group_one_each():
    rng = np.random.default_rng(0)
    F, r, unit = rng.normal(size=(8, 400)), rng.normal(size=400), np.arange(400) // 4
    assert FeatureSample(F[:, unit], r[unit], unit).worth(r[unit]) == pytest.approx(100)
    assert 340 < FeatureSample(F, r, unit).worth(r) <= 400


def test_descent_finds_the_plane_of_a_quadratic():
    rng = np.random.default_rng(3)
    F, plane = rng.standard_normal((5, 200)), np.eye(5)[:, :2]
    sample = FeatureSample(F, F[0] * F[1] + F[0])
    fit = descend(Composite(sample, plane + rng.normal(0, 0.2, (5, 2)), 2), 20)
    assert distance(fit.A, plane) < 1e-3 and fit.risk < 1e-6

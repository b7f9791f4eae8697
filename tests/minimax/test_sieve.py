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


def test_errors_match_refitting_without_each_row_and_its_copies():
    rng = np.random.default_rng(2)
    F, y = rng.standard_normal((3, 40)), rng.standard_normal(40)
    rows = np.r_[np.arange(40), 0, 0, 1]
    F, y, A = F[:, rows], y[rows], rng.standard_normal((3, 2))
    fit = Composite(FeatureSample(F, y, np.bincount(rows)[rows]), A, 3)
    naive = []
    for i, row in enumerate(rows):
        kept = rows != row
        rest = Composite(FeatureSample(F[:, kept], y[kept], np.ones(kept.sum())), A, 3)
        predicted = rest.coefficients @ fit.sieve(fit.u)[:, i]
        naive.append((y[i] - predicted.clip(y.min(), y.max())) ** 2 + EXACT)
    np.testing.assert_allclose(fit.errors, np.multiply(naive, np.exp(8 / 40)))


def test_descent_finds_the_plane_of_a_quadratic():
    rng = np.random.default_rng(3)
    F, plane = rng.standard_normal((5, 200)), np.eye(5)[:, :2]
    sample = FeatureSample(F, F[0] * F[1] + F[0], np.ones(200))
    fit = descend(Composite(sample, plane + rng.normal(0, 0.2, (5, 2)), 2), 20)
    assert distance(fit.A, plane) < 1e-3 and fit.risk < 1e-6

import re

import numpy as np
import pandas as pd
import pytest

import sdrteach as sdr
from sdrteach.teaching.models import semiparametric as thesis

bump = thesis.biweight


def answer(X, values, **options):
    """Return the integral, or the words of the refusal."""
    try:
        return sdr.kernel_integral(X, values, **options)
    except ValueError as refusal:
        return str(refusal)


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(500, 2))


@pytest.mark.parametrize("weights", ["stabilised", "leave-in", "leave-one-out"])
def test_formula(weights, X):
    n, h, phi = len(X), np.array([0.3, 0.5]), thesis.biweight(X, 3)
    x = (X - X[:, None]) / h
    K = (15 / 32 * np.maximum(1 - x**2, 0) * (3 - 7 * x**2) / h).prod(axis=2)
    others = K[~np.eye(n, dtype=bool)].reshape(n, n - 1)
    f = K.mean(axis=1) if weights == "leave-in" else others.mean(axis=1)
    v = others.var(axis=1, ddof=1) / (n - 1) * (weights == "stabilised")
    expected = (phi * f)[f > 0] @ (1 / (f**2 + v)[f > 0]) / n
    found = sdr.kernel_integral(X, phi, weights=weights, bandwidth=h)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("phi", [thesis.biweight, thesis.cosine])
@pytest.mark.parametrize(("p", "ratio"), [(1, 0.1), (2, 0.2)])
def test_beats_the_true_density(phi, p, ratio):
    samples = np.random.default_rng(1).normal(size=(40, 1_000, p))
    ours = [sdr.kernel_integral(X, phi(X)) - 1 for X in samples]
    plain = [np.mean(phi(X) / thesis.normal_density(X)) - 1 for X in samples]
    assert np.linalg.norm(ours) < ratio * np.linalg.norm(plain)


def test_order_origin_and_units(X):
    phi = thesis.biweight(X)
    changed = pd.DataFrame(X * [1e-7, 1e9] + [1e-3, 0]).iloc[::-1, ::-1]
    assert sdr.kernel_integral(changed, phi[::-1, None]) == pytest.approx(
        100 * sdr.kernel_integral(X, phi)
    )


def test_correlation_and_an_outlier_do_no_harm(X):
    mix = np.array([[1, 0.99], [0, 0.1]])
    found = sdr.kernel_integral(
        np.r_[X @ mix, [[1e6, -1e6]]], np.r_[thesis.biweight(X), 0]
    )
    assert found == pytest.approx(np.linalg.det(mix), rel=0.03)


@pytest.mark.parametrize("weights", ["stabilised", "leave-in", "leave-one-out"])
def test_isolated_points_and_constant_values(weights, X):
    X[0] = 50
    assert (
        0
        < sdr.kernel_integral(X, np.ones(len(X)), weights=weights, bandwidth=0.1)
        < np.inf
    )
    assert sdr.kernel_integral(X, np.zeros(len(X)), weights=weights) == 0


@pytest.mark.parametrize(("p", "radius"), [(4, 3), (5, 1.5), (10, 3)])
def test_sparse_normal_points_give_no_bias(p, radius):
    samples = np.random.default_rng(2).normal(size=(20, 400, p))
    found = [sdr.kernel_integral(X, thesis.biweight(X, radius)) for X in samples]
    assert np.mean(found) == pytest.approx(1, abs=0.05)
    assert np.std(found) < 0.12


def test_sparse_points_in_other_units_with_an_outlier():
    X = np.random.default_rng(3).normal(size=(600, 6))
    phi = thesis.biweight(X, 2)
    mix = np.triu(np.ones((6, 6))) * [1e-7, 1e9, 1, 1, 1, 1]
    changed = np.r_[X @ mix + 1e-3, np.full((1, 6), 1e12)][::-1, ::-1]
    assert sdr.kernel_integral(changed, np.r_[0, -phi[::-1]]) == pytest.approx(
        -100 * sdr.kernel_integral(X, phi), rel=0.01
    )


@pytest.mark.parametrize(
    ("change", "radius", "cause"),
    [
        (lambda X: X[:40], 1.5, "too few"),
        (lambda X: 2 * np.tanh(X), 1.5, "do not look normal"),
        (lambda X: X[:, 1:] * np.exp(X[:, :1] / 5), 2, "do not look normal"),
        (lambda X: X[:, 1:] + np.sign(X[:, :1]) * 0.6, 1.5, "do not look normal"),
        (lambda X: X, 1, "rests on a few"),
        (lambda X: X, 5, "outermost"),
    ],
)
def test_sparse_points_are_refused(change, radius, cause):
    X = change(np.random.default_rng(4).normal(size=(1_000, 8)))
    phi = thesis.biweight(X, radius)
    with pytest.raises(ValueError, match=f"too sparse.*{cause}.*more points"):
        sdr.kernel_integral(X, phi)
    assert np.isfinite(sdr.kernel_integral(X, phi, bandwidth=2))


@pytest.mark.parametrize(("n", "p"), [(3, 1), (10, 1), (4, 2), (20, 2)])
def test_small_samples_give_a_number_or_a_cause(n, p):
    for X in np.random.default_rng(5).exponential(size=(20, n, p)):
        found = answer(X, thesis.biweight(X))
        assert "points" in found if isinstance(found, str) else 0 <= found < np.inf


def test_one_faint_neighbour_gives_no_huge_weight():
    samples = np.random.default_rng(6).normal(size=(200, 125, 2))
    found = [answer(X, thesis.biweight(X, 2.5)) for X in samples]
    assert max(a for a in found if not isinstance(a, str)) < 1.1


@pytest.mark.parametrize(
    "bandwidth", [0, -1, np.nan, np.inf, "wide", [1, 0], [1, 1, 1]]
)
def test_impossible_bandwidth(bandwidth, X):
    with pytest.raises(ValueError, match="bandwidth must be a positive"):
        sdr.kernel_integral(X, X[:, 0], bandwidth=bandwidth)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, v: (X, v[1:]), "one value of the integrand"),
        (lambda X, v: (X, v.where(v > 0)), "missing or infinite"),
        (lambda X, v: (X, v.astype(str)), "not real numbers"),
        (lambda X, v: (X, v[::-1]), "different pandas indexes"),
        (lambda X, v: (X[:3], v[:3]), "too few"),
        (lambda X, v: (X.assign(b=np.nan), v), "missing values in column 'b'"),
        (lambda X, v: (X.assign(b=v > 1), v), "column 'b'.*density"),
        (lambda X, v: (X.assign(b=2 * v), v), "collinear columns 'a', 'b'"),
        (lambda X, v: (np.ones(50_001), np.ones(50_001)), "at most 50,000"),
    ],
)
def test_faults(change, message, X):
    X = pd.DataFrame(X, columns=["a", "b"])
    with pytest.raises(ValueError, match=message):
        sdr.kernel_integral(*change(X, X["a"]))


@pytest.mark.parametrize(
    "phi", [thesis.biweight, thesis.cosine, thesis.tent, thesis.box]
)
def test_integrands_have_integral_one(phi):
    x = (np.arange(-200, 200) + 0.5) / 100
    grid = np.stack(np.meshgrid(x, x), axis=2).reshape(-1, 2)
    assert phi(grid, 1.2).sum() / 100**2 == pytest.approx(1, abs=1e-6)


def normal(rng, p, n=1_000):
    return rng.normal(size=(n, p))


def uniform(rng, p):
    return rng.random((1_000, p))


def one(X):
    return np.ones(len(X))


def exponential(X):
    return np.prod(np.exp(X) / np.expm1(1), axis=1)


def apart(distance, scale=1):
    """Return a design with a second cluster, moved along the first column."""
    return lambda rng, p: np.r_[
        normal(rng, p, 500), scale * normal(rng, p, 500) + distance * np.eye(p)[0]
    ]


def holed(rng, p):
    X = rng.uniform(-2, 2, (1_200, p))
    return X[np.linalg.norm(X, axis=1) > 0.35 * p]


def samples_of(design, p):
    rng = np.random.default_rng(7)
    return [design(rng, p) for _ in range(10)]


INSIDE = {
    "a near cluster": (apart(4), bump),
    "a far cluster": (apart(1_000, 5), bump),
    "a faint tail in another cluster": (
        apart(8),
        lambda X: thesis.normal_density(2 * X) * 2 ** X.shape[1],
    ),
    "two clusters": (
        apart(40, 4),
        lambda X: (bump(X) + bump(X - 40 * np.eye(X.shape[1])[0], 6)) / 2,
    ),
    "a peak on a plain": (apart(0, 5), bump),
    "rounded": (lambda rng, p: np.round(2 * normal(rng, p)) / 2, bump),
    "resampled": (lambda rng, p: rng.choice(normal(rng, p), 2_000), bump),
    "skewed": (lambda rng, p: np.exp(normal(rng, p)), lambda X: bump(X - 1.6)),
    "heavy tails": (lambda rng, p: rng.standard_cauchy((1_000, p)), bump),
    "flat": (uniform, lambda X: bump(X - 0.5, 0.4)),
}


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("case", INSIDE)
def test_an_integrand_inside_is_answered(case, p):
    design, phi = INSIDE[case]
    errors = [sdr.kernel_integral(X, phi(X)) - 1 for X in samples_of(design, p)]
    assert np.sqrt(np.mean(np.square(errors))) < [0.006, 0.025][p - 1]


@pytest.mark.parametrize("p", [3, 4])
@pytest.mark.parametrize("case", ["a far cluster", "rounded"])
def test_more_dimensions(case, p):
    design, phi = INSIDE[case]
    found = [answer(X, phi(X)) for X in samples_of(design, p)]
    assert sum(a == pytest.approx(1, abs=0.06) for a in found) >= 9


OUT_OF_SIGHT = {
    "an edge": (uniform, one, "sides as bounds"),
    "tails": (normal, lambda X: bump(X, 6), "tails"),
    "a valley": (
        apart(8),
        lambda X: bump(X - 4 * np.eye(X.shape[1])[0], 3),
        "gap|between",
    ),
    "a hole": (holed, bump, "gap"),
}


@pytest.mark.parametrize("p", [1, 2, 3])
@pytest.mark.parametrize("case", OUT_OF_SIGHT)
def test_an_integrand_out_of_sight_is_refused(case, p):
    design, phi, cause = OUT_OF_SIGHT[case]
    cause += "|too sparse" * (p == 3)
    found = [str(answer(X, phi(X))) for X in samples_of(design, p)]
    assert sum(bool(re.search(cause, a)) for a in found) >= 9


def test_restricting_the_integrand_is_a_remedy():
    X = normal(np.random.default_rng(8), 2)
    assert "set values to zero" in answer(X, one(X))
    assert answer(X, (abs(X) < 1).all(axis=1)) == pytest.approx(4, rel=0.08)


@pytest.mark.parametrize("p", [1, 2, 3])
@pytest.mark.parametrize(
    "design",
    [
        uniform,
        lambda rng, p: np.sqrt(1 + uniform(rng, p) * 3) - 1,
        lambda rng, p: uniform(rng, p).round(1),
    ],
)
def test_bounds(design, p):
    found = [
        answer(X, exponential(X), bounds=[(0, 1)] * p) for X in samples_of(design, p)
    ]
    assert sum(a == pytest.approx(1, abs=0.02) for a in found) >= 9


@pytest.mark.parametrize("rho", [0, 0.99])
def test_one_side_of_correlated_points(rho):
    Z = normal(np.random.default_rng(9), 2)
    Z[:, 0], s = abs(Z[:, 0]), np.sqrt(1 - rho**2)
    X = pd.DataFrame(Z @ [[1, rho], [0, s]], columns=["a", "b"])
    phi = 2 * bump(Z) / s
    found = sdr.kernel_integral(X, phi, bounds={"a": (0, None)})
    assert found == pytest.approx(1, abs=0.02)
    bounds = [(None, np.inf), (-np.inf, 7)]
    changed = (7 - 100 * X).iloc[::-1, ::-1]
    assert answer(changed, phi[::-1], bounds=bounds) == pytest.approx(1e4 * found)


def test_reflection_with_a_given_bandwidth():
    x = np.random.default_rng(10).random(300)
    u = (np.r_[x, -x, 2 - x] - x[:, None]) / 0.3
    K = (0.75 * (1 - u**2).clip(0) / 0.3).reshape(300, 3, 300).sum(axis=1)
    others = (K.sum(axis=1) - K.diagonal()) / 299
    for weights, f in [("leave-in", K.mean(axis=1)), ("leave-one-out", others)]:
        found = answer(x, x, bounds=(0, 1), bandwidth=0.3, order=2, weights=weights)
        assert found == pytest.approx(np.mean(x / f))


def test_sides_that_the_points_do_not_reach(X):
    assert answer(X, bump(X), bounds=[(-9, 9)] * 2) == answer(X, bump(X))
    X = uniform(np.random.default_rng(11), 2)
    assert "edge" in answer(X, one(X), bounds=[(0, 1.1), (0, 1)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *[
            ({"bounds": bounds}, "a pair .low, high.")
            for bounds in [
                (0, 1),
                [(0, 1)],
                [(0, 1), (1, 0)],
                [(0, 1), (0, np.nan)],
                [(0, 1), (0,)],
                [(0, 1), ("a", "b")],
                {"a": 1},
                "box",
            ]
        ],
        ({"bounds": {"c": (0, 1)}}, "names 'c'"),
        ({"bounds": {"b": (0, 0.5)}}, "outside bounds in column 'b'"),
        ({"bounds": {"b": (0, 1)}, "bandwidth": 2}, "wider than bounds"),
    ],
)
def test_impossible_bounds(options, message):
    X = pd.DataFrame(uniform(np.random.default_rng(12), 2), columns=["a", "b"])
    with pytest.raises(ValueError, match=message):
        sdr.kernel_integral(X, X["a"], **options)


def test_images_are_limited():
    X = uniform(np.random.default_rng(13), 12)
    assert "mirror images" in answer(X, one(X), bounds=[(0, 1)] * 12)


@pytest.mark.parametrize("case", INSIDE)
def test_copies_order_origin_and_units_change_nothing(case):
    design, phi = INSIDE[case]
    X = design(np.random.default_rng(14), 2)
    changed = (np.r_[X, X] * [1e-3, 1e5] + [2, -1e6])[::-1, ::-1]
    found = sdr.kernel_integral(changed, np.tile(phi(X), 2)[::-1])
    assert found == pytest.approx(100 * sdr.kernel_integral(X, phi(X)))


def test_a_wild_cell_under_the_integrand(X):
    phi = bump(X)
    X[phi.argmax(), 0] = 9999
    assert sdr.kernel_integral(X, phi) == pytest.approx(1, abs=0.03)


def test_points_that_are_nearly_normal_give_little_bias():
    samples = np.random.default_rng(15).standard_t(10, (40, 300, 4))
    found = [answer(X, bump(X)) for X in samples]
    assert sum(isinstance(a, str) or abs(a - 1) < 0.05 for a in found) >= 36


def test_values_taken_before_rounding():
    found = [answer(np.round(2 * X) / 2, bump(X)) for X in samples_of(normal, 2)]
    assert np.mean(found) == pytest.approx(1, abs=0.025)


def test_a_code_for_blanks_where_the_integrand_is_zero(X):
    coded = np.r_[X, np.c_[X[:60, 0] / 2, np.full(60, 9999)]]
    assert answer(coded, bump(coded)) == pytest.approx(1, abs=0.03)

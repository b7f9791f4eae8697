"""How often the default tests reject, and how often the intervals for loadings cover.

Give the names of some parts (rank, second, others, intervals) to run only those.
"""

import sys
from collections.abc import Callable

import numpy as np

import sdrteach as sdr
from sdrteach.teaching import models
from sdrteach.teaching.models.rank import independent_student

from .measure import report

SIZES = [(100, 3), (100, 6), (100, 10), (500, 3), (500, 6), (500, 10)]


def unequal(p: int) -> models.Design:
    """Return normal predictors whose standard deviations run from 1 to 1,000."""
    sd = np.logspace(0, 3, p)
    return models.Design(
        lambda n, rng: sd * rng.standard_normal((n, p)), np.zeros(p), np.diag(sd**2)
    )


DESIGNS = {
    "normal": models.normal,
    "correlated (0.9)": lambda p: models.normal(p, 0.9),
    "unequal scales": unequal,
    "Student (5)": models.student,
    "independent Student (5)": independent_student,
}


def rate(test: Callable, model: models.Model, n: int, samples: int, seed: int) -> float:
    """Return the percentage of samples in which ``test(X, y, rng)`` rejects at 5%."""
    rng = np.random.default_rng([seed, n, model.p])
    rejected = [test(*model.sample(n, rng), rng).pvalue <= 0.05 for _ in range(samples)]
    return 100 * float(np.mean(rejected))


def levels(title: str, test: Callable, link: Callable, samples: int) -> None:
    rows = [
        {"predictors": name}
        | {
            f"n={n}, p={p}": rate(test, link(design(p)), n, samples, k)
            for n, p in SIZES
        }
        for k, (name, design) in enumerate(DESIGNS.items())
    ]
    report(f"{title}: % rejected at 5%, of {samples:,} samples", rows)


def unrelated(design: models.Design) -> models.Model:
    return models.Model(design, lambda u, e: e)


def rank() -> None:
    for m, link, formula in (0, unrelated, "e"), (1, models.linear, "x1 + 0.5e"):
        levels(
            f"rank_test of the true rank {m}, y = {formula}, 99 draws",
            lambda X, y, rng, m=m: sdr.rank_test(X, y, m, draws=99, rng=rng),
            link,
            1_000,
        )


def cases(
    title: str, tests: dict[str, tuple[Callable, Callable]], samples: int
) -> None:
    """Report each named pair of a test and a link, on six normal or Student predictors."""
    rows = [
        {"case": name}
        | {
            f"{law}, n={n}": rate(test, link(DESIGNS[law](6)), n, samples, k)
            for law in ("normal", "Student (5)")
            for n in (100, 500)
        }
        for k, (name, (test, link)) in enumerate(tests.items())
    ]
    report(f"{title}: % rejected at 5%, of {samples:,} samples", rows)


def second() -> None:
    def test(m: int, draws: int) -> Callable:
        return lambda X, y, rng: sdr.rank_test(X, y, m, order=2, draws=draws, rng=rng)

    tests = {
        "power: y = x1^2 + 0.5e, rank 0": (test(0, 199), models.symmetric),
        "level: y = e, rank 0": (test(0, 199), unrelated),
        "level: y = x1^2 + 0.5e, rank 1": (test(1, 39), models.symmetric),
        "level: y = x1 + 0.5e, rank 1": (test(1, 39), models.linear),
        "level: y = x1 + x2^2 + 0.5e, rank 2": (test(2, 39), models.mixed),
    }
    cases("rank_test with order=2", tests, 500)


def others() -> None:
    def weighted(
        X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> sdr.TestResult:
        return sdr.rank_test(X, y, 1, calibration="weighted")

    def subspace(
        X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> sdr.TestResult:
        return sdr.subspace_test(X, y, sdr.sir, 1, draws=39, rng=rng)

    tests = {
        "level: Theorem 1.13, y = x1 + 0.5e": (weighted, models.linear),
        "level: subspace_test of sir, same": (subspace, models.linear),
        "power: Theorem 1.13, Li's model": (weighted, models.rational),
        "power: subspace_test of sir, same": (subspace, models.rational),
    }
    cases("Other tests of one direction", tests, 200)


def intervals() -> None:
    """The truth is the estimator's fit to a population, of which each sample is a random part."""
    abalone, rings = sdr.datasets.abalone()
    populations = {
        "rational": models.rational(models.normal(6)).sample(100_000, 0),
        "mixed": models.mixed(models.normal(6, 0.5)).sample(100_000, 0),
        "abalone": (np.log(abalone.filter(like="weight").to_numpy()), rings.to_numpy()),
    }
    rows = []
    for name, method, dim, samples in [
        ("rational", sdr.sir, 1, 200),
        ("rational", sdr.sir, 2, 200),
        ("rational", sdr.cir, 2, 200),
        ("mixed", sdr.dr, 2, 200),
        ("abalone", sdr.sir, 2, 200),
        ("mixed", sdr.reduce, 2, 30),
    ]:
        (X, y), rng, covered = populations[name], np.random.default_rng(dim), []
        truth = method(X, y, dim)
        for sample in rng.integers(len(X), size=(samples, 300)):
            found = sdr.stability(
                X[sample], y[sample], method, dim, groups=range(300), draws=39, rng=rng
            )
            signs = np.sign(
                np.vecdot(
                    truth.transform(X[sample]), found.fit.transform(X[sample]), axis=0
                )
            )
            covered.append(
                abs(signs * truth.loadings - found.fit.loadings) <= found.margins
            )
        share = 100 * np.mean(covered, axis=0)
        case = {"data": name, "method": method.__name__, "dim": dim, "samples": samples}
        rows.append(case | {"worst loading": share.min(), "mean": share.mean()})
    report("95% intervals from 300 rows and 39 draws: % covered", rows)


if __name__ == "__main__":
    parts = {f.__name__: f for f in (rank, second, others, intervals)}
    for name in sys.argv[1:] or parts:
        parts[name]()

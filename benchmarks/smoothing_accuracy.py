"""The accuracy of the smoothing methods. Name the parts to run, or none for all of them."""

import sys

import numpy as np

import sdrteach as sdr
from sdrteach.teaching import models, slope, study
from sdrteach.teaching.models import semiparametric as thesis

from .measure import has_r, report, run_r

R = """suppressMessages(library(MAVE))
for (rows in split(seq_along(y), (seq_along(y) - 1) %/% {n}))
  cat(mave.compute(X[rows, ], as.matrix(y[rows]), method = '{name}', max.dim = {d})$dir[[{d}]], '')
"""


def integrals() -> None:
    """Root mean squared errors under a normal design, beside true-density Monte Carlo's."""

    def trial(rng, n, p, phi):
        X = rng.standard_normal((n, p))
        return {
            "ours": (sdr.kernel_integral(X, phi(X)) - 1) ** 2,
            "plain": (np.mean(phi(X) / thesis.normal_density(X)) - 1) ** 2,
        }

    def lopsided(X):
        return thesis.biweight(X - 0.2, 1.3) * (1 + np.sin(2 * (X[:, 0] - 0.2)) / 2)

    rows = []
    for p, promised in [(1, -0.8), (2, -2 / 3)]:
        for phi in (thesis.biweight, thesis.cosine, lopsided):
            sizes = [125, 250, 500, 1_000, 2_000]
            table = study(trial, n=sizes, p=[p], phi=[phi], reps=200, rng=0)
            at = table[table["n"] == 1_000]
            steepness, se = slope(table, "n", "ours")
            rows.append(
                {
                    "p": p,
                    "integrand": phi.__name__,
                    "error / Monte Carlo's": np.sqrt(at.ours.sum() / at.plain.sum()),
                    "slope": steepness / 2,
                    "its standard error": se / 2,
                    "the lemma's slope": promised,
                }
            )
    report("kernel_integral: the ratio at n = 1,000, the slope from 125 to 2,000", rows)


def hard_integrals() -> None:
    """How often the default refuses on awkward designs, and its error when it answers."""
    bump, n = thesis.biweight, 1_000

    def normal(rng, p):
        return rng.normal(size=(n, p))

    def uniform(rng, p):
        return rng.random((n, p))

    def clusters(rng, p):
        return normal(rng, p) + 8 * rng.integers(2, size=(n, 1)) * np.eye(p)[0]

    def exponential(X):
        return np.prod(np.exp(X) / np.expm1(1), axis=1)

    cases = {
        "normal": (normal, bump),
        "a box, with bounds": (uniform, exponential),
        "a box": (uniform, exponential),
        "tails": (normal, lambda X: bump(X, 5)),
        "one of two clusters": (clusters, bump),
        "rounded to 0.5": (lambda rng, p: np.round(2 * normal(rng, p)) / 2, bump),
        "lognormal": (lambda rng, p: np.exp(normal(rng, p)), lambda X: bump(X - 1.6)),
        "Student, 3": (lambda rng, p: rng.standard_t(3, (n, p)), bump),
        "Student, 10, n = 300": (lambda rng, p: rng.standard_t(10, (300, p)), bump),
    }

    def trial(rng, case, p):
        design, phi = cases[case]
        X, bounds = design(rng, p), [(0, 1)] * p if "bounds" in case else None
        try:
            error = abs(sdr.kernel_integral(X, phi(X), bounds=bounds) - 1)
        except ValueError:
            return {"refused": 1, "error": np.nan, "off by 5%": 0}
        return {"refused": 0, "error": error**2, "off by 5%": error > 0.05}

    table = study(trial, case=cases, p=[1, 2, 3, 4], reps=50, rng=0).drop(columns="rep")
    table = table.astype({"off by 5%": float}).groupby(["case", "p"], sort=False).mean()
    table["error"] **= 0.5
    rows = table.reset_index().to_dict("records")
    report("kernel_integral: shares of 50 samples, and root mean squared errors", rows)


def semiparametric() -> None:
    """Mean errors on the thesis's four models, and on a curved design."""
    cases = {
        "I, tau 0.5, noise 0.2": (thesis.model_i(0.5, 0.2), 150),
        "I, tau 0.5, noise 0.4": (thesis.model_i(0.5, 0.4), 150),
        "I, tau 1, noise 0.4": (thesis.model_i(1, 0.4), 150),
        "II, mu 0.1": (thesis.model_ii(0.1), 150),
        "II, mu 1": (thesis.model_ii(1), 150),
        "III": (thesis.model_iii(), 150),
        "IV": (thesis.model_iv(), 200),
        "IV, printed design": (thesis.model_iv(printed=True), 200),
        "curved, square link": (models.symmetric(models.curved(6), shift=-0.5), 300),
    }
    methods = {
        "sp": (sdr.sp, {}),
        "one step": (sdr.sp, {"adaptive": False}),
        "printed, one step": (sdr.sp, {"version": "printed", "adaptive": False}),
        "printed": (sdr.sp, {"version": "printed"}),
        "corrected": (sdr.sp, {"version": "corrected"}),
        "sir": (sdr.sir, {"slices": 10}),
        **{method.__name__: (method, {}) for method in (sdr.ade, sdr.opg, sdr.mave)},
    }
    rows = []
    for case, (model, n) in cases.items():
        samples = [model.sample(n, seed) for seed in range(100)]
        errors = {
            name: np.mean([model.error(method(X, y, 1, **options)) for X, y in samples])
            for name, (method, options) in methods.items()
        }
        rows.append({"model": case, "n": n, **errors})
    report("Mean error over 100 samples", rows)


def gradients() -> None:
    """Mean errors of OPG and MAVE beside R's, on the same samples."""
    design = models.normal(10)
    cases = {
        "a": models.rational(design, 0.2),
        "b": models.Model(
            design, lambda u, e: np.cos(2 * u[:, 0]) - np.cos(u[:, 1]) + 0.2 * e, 2
        ),
        "c": models.symmetric(design, 0.5),
    }
    with_r, rows = has_r("MAVE"), []
    for n, reps in [(200, 20), (1_000, 4), (3_000, 2)]:
        for case, model in cases.items():
            X, y = model.sample(n * reps, rng=n)
            samples = list(zip(np.split(X, reps), np.split(y, reps), strict=True))
            rows.append({"model": case, "n": n, "samples": reps})
            for method, name in [(sdr.opg, "meanOPG"), (sdr.mave, "meanMAVE")]:
                errors = [model.error(method(*data, model.dim)) for data in samples]
                rows[-1][method.__name__] = np.mean(errors)
                if with_r:
                    bases = run_r(R.format(n=n, name=name, d=model.dim), X=X, y=y)
                    bases = bases.reshape(reps, model.dim, -1)
                    rows[-1][name] = np.mean([model.error(B.T) for B in bases])
    report("Mean error at p = 10", rows)


if __name__ == "__main__":
    for part in (integrals, hard_integrals, semiparametric, gradients):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()

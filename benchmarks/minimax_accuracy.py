"""How often adaptive_regression finds the dimension, and how well it predicts.

python -m benchmarks.minimax_accuracy [dimension] [prediction] [real] [honesty]
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

import sdrteach as sdr
from benchmarks.measure import report
from benchmarks.minimax_rates import neighbour_errors
from sdrteach.teaching import models

# The default rule's constants were chosen on the first kind of link, and not on the second.
TUNED = {
    "u": lambda u: u,
    "exp(-2u²)": lambda u: np.exp(-2 * u**2),
    "abs u": lambda u: abs(u),
    "tanh 3u": lambda u: np.tanh(3 * u),
    "sin 3u": lambda u: np.sin(3 * u),
    "exp u": lambda u: np.exp(u),
    "uv": lambda u, v: u * v,
    "max(u, v)": lambda u, v: np.maximum(u, v),
    "u sin 2v": lambda u, v: u * np.sin(2 * v),
    "sin 2u + cos 2v": lambda u, v: np.sin(2 * u) + np.cos(2 * v),
    "sin uv": lambda u, v: np.sin(u * v),
    "u exp(-u² - v²)": lambda u, v: u * np.exp(-(u**2) - v**2),
}
FRESH = {
    "(1 - u²) exp(-u²/2)": lambda u: (1 - u**2) * np.exp(-(u**2) / 2),
    "max(u - 0.5, 0)": lambda u: np.maximum(u - 0.5, 0),
    "u + cos 4u": lambda u: u + np.cos(4 * u),
    "sign u": lambda u: np.sign(u),
    "tanh(2u + v²)": lambda u, v: np.tanh(2 * u + v**2),
    "abs u · tanh v": lambda u, v: abs(u) * np.tanh(v),
    "cos u · cos 2v": lambda u, v: np.cos(u) * np.cos(2 * v),
    "cos 2√(u² + v²)": lambda u, v: np.cos(2 * np.hypot(u, v)),
    "clip u + cos 2v": lambda u, v: u.clip(-1, 1) + np.cos(2 * v),
}
LINKS = TUNED | FRESH
DESIGNS = [models.uniform, models.normal, lambda p: models.normal(p, 0.6)]


def dimension_of(link):
    return link.__code__.co_argcount


def draw(link, design, n, rng):
    """Return X, and the link of random uncorrelated indices, scaled to variance one."""
    X = design.draw(n, rng)
    U = (X - X.mean(axis=0)) @ rng.standard_normal((design.p, dimension_of(link)))
    r = link(*np.linalg.qr(U)[0].T * np.sqrt(n))
    return X, r / r.std()


def dimension():
    rows = []
    for k, (name, link) in enumerate(LINKS.items()):
        row = {"link": name, "d": dimension_of(link), "tuned on": name in TUNED}
        for (n, count), noise in product([(500, 2), (2000, 1)], [0.05, 1]):
            found = []
            ps = (4, 6, 8) if n == 500 else (4, 8)
            for j, (p, design, _) in enumerate(product(ps, DESIGNS, range(count))):
                rng = np.random.default_rng([n, round(100 * noise), k, j])
                X, r = draw(link, design(p), n, rng)
                y = r + noise * rng.standard_normal(n)
                X, y = X * 10 ** rng.uniform(-6, 6, p), y * 10 ** rng.uniform(-6, 6)
                found.append(sdr.adaptive_regression(X, y, rng=rng).dim == row["d"])
            row[f"n = {n}, σ = {noise}"] = f"{sum(found)}/{len(found)}"
        rows.append(row)
    report("Dimension found: p from 4 to 8, three designs, random units", rows)


def prediction(n=2000, p=8, noise=0.5):
    rows = []
    for k, (name, link) in enumerate(LINKS.items()):
        if dimension_of(link) == 2:
            errors = []
            for j, design in enumerate(DESIGNS):
                rng = np.random.default_rng([k, j])
                X, r = draw(link, design(p), 2 * n, rng)
                X, y, new, truth = X[:n], r[:n] + rng.normal(0, noise, n), X[n:], r[n:]
                fits = [
                    sdr.adaptive_regression(X, y, rng=rng),
                    RandomForestRegressor(random_state=0).fit(X, y),
                ]
                errors.append(
                    [np.mean((fit.predict(new) - truth) ** 2) for fit in fits]
                    + [neighbour_errors(X, y, new, truth, most=100).min()]
                )
            errors = np.array(errors)
            row = zip(
                ["ours", "forest", "oracle neighbours"], errors.mean(0), strict=True
            )
            worst = np.max(errors[:, :1] / errors[:, 1:])
            rows.append({"link": name, **dict(row), "worst ratio": worst})
    report(
        f"Mean squared error for r: n = {n}, p = {p}, σ = {noise}, three designs", rows
    )


def real(folds=4):
    (abalone, rings), (wine, cultivar) = sdr.datasets.abalone(), sdr.datasets.wine()
    tables = {
        "concrete": sdr.datasets.concrete(),
        "abalone": (pd.get_dummies(abalone, drop_first=True), rings),
        "wine, B or not": (wine, (cultivar == "B").astype(float)),
    }
    methods = {
        "ours": lambda X, y: sdr.adaptive_regression(X, y, rng=0),
        "ours, squares": lambda X, y: sdr.adaptive_regression(
            X, y, features="squares", rng=0
        ),
        "linear": LinearRegression().fit,
        "forest": RandomForestRegressor(random_state=0).fit,
    }
    rows = []
    for name, (X, y) in tables.items():
        # Equal rows share a fold.
        group = X.groupby(list(X.columns)).ngroup().to_numpy()
        fold = np.random.default_rng(0).permutation(len(y))[group] % folds
        rows.append({"data": name})
        for method, fit in methods.items():
            residuals = [
                y[fold == k] - fit(X[fold != k], y[fold != k]).predict(X[fold == k])
                for k in range(folds)
            ]
            rows[-1][method] = np.mean(np.concatenate(residuals) ** 2) / np.var(y)
    report(f"Error of {folds}-fold cross-validation, as a share of the variance", rows)


def honesty(samples=20):
    def normal(n, p, link):
        def sample(rng):
            X = rng.standard_normal((n + 4000, p))
            return X, link(X) + rng.normal(0, 0.5, len(X)), np.arange(len(X)) < n, None

        return sample

    def similar(rng):
        groups = np.arange(4320) // 8
        X = rng.normal(size=(540, 8))[groups] + rng.normal(0, 0.1, (4320, 8))
        return X, rng.normal(size=540)[groups], groups < 40, groups[:320]

    def part(X, y, units):
        """Train on so many units, which are the rows that agree in the first seven columns."""
        unit = X.groupby(list(X.columns[:7])).ngroup().to_numpy()
        X, y = X.to_numpy(float), y.to_numpy(float)
        return lambda rng: (X, y, rng.permutation(unit.max() + 1)[unit] < units, None)

    (abalone, rings), (wine, _) = sdr.datasets.abalone(), sdr.datasets.wine()
    cases = {
        "x1 + x2, 100 x 20": normal(100, 20, lambda X: X[:, 0] + X[:, 1]),
        "x1 + x2², 100 x 10": normal(100, 10, lambda X: X[:, 0] + X[:, 1] ** 2),
        "noise in 40 groups of 8": similar,
        "concrete, 60 mixes": part(*sdr.datasets.concrete(), 60),
        "abalone, 100 rows": part(pd.get_dummies(abalone, drop_first=True), rings, 100),
        "wine's alcohol, 60 rows": part(wine.iloc[:, 1:], wine.iloc[:, 0], 60),
    }
    rows = []
    for k, (name, sample) in enumerate(cases.items()):
        found = []
        for j in range(samples):
            rng = np.random.default_rng([k, j])
            X, y, old, groups = sample(rng)
            fit = sdr.adaptive_regression(X[old], y[old], groups=groups, rng=rng)
            fresh = np.mean((fit.predict(X[~old]) - y[~old]) ** 2) / y[old].var()
            found.append([fit.dim, fit.table.loc[fit.dim, "left out"], fresh])
        medians = zip(["dim", "reported", "fresh"], np.median(found, 0), strict=True)
        rows.append({"data": name, **dict(medians)})
    report(
        f"Reported error and that on fresh units: medians of {samples} samples", rows
    )


if __name__ == "__main__":
    for part in (dimension, prediction, real, honesty):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()

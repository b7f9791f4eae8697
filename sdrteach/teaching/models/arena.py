"""The arena: twenty regressions of many kinds, on which methods are compared.

`reduce` was tuned on the ``TRAINING`` half. The ``HELD_OUT`` half played no part in its design.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, pdtrik

from ...core.types import Array, Seed
from .designs import Design, curved, normal, student, uniform
from .links import Model

DESIGNS: dict[str, Callable[[int], Design]] = {
    "normal": normal,
    "uniform": uniform,
    "correlated": partial(normal, correlation=0.7),
    "heavy-tailed": student,
    "curved": curved,
}


@dataclass(frozen=True)
class Contest:
    """A kind of predictors, and a link from the noise ``e`` and ``dim`` indices to the response."""

    design: str
    dim: int
    formula: str
    link: Callable[..., Any]

    def model(self, p: int, rng: Seed = None) -> Model:
        """Return the regression in a random orientation, with white indices."""
        design = DESIGNS[self.design](p)
        turn = np.linalg.qr(np.random.default_rng(rng).standard_normal((p, p))).Q
        if self.design == "curved":  # turn the bend too, or the index would miss it
            draw = design.draw
            design = Design(
                lambda n, rng: draw(n, rng) @ turn.T, design.mean, design.covariance
            )
        basis = np.linalg.solve(
            np.linalg.cholesky(design.covariance).T, turn[:, : self.dim]
        )
        return Model(design, lambda u, e: self.link(e, *u.T), basis)


def _cauchy(e: Array) -> Array:
    return np.tan(np.pi * (ndtr(e) - 0.5))


def _poisson(mean: Array, e: Array) -> Array:
    return np.ceil(pdtrik(ndtr(e), mean))


def _classes(e: Array, *scores: Array) -> pd.Categorical:
    """Draw class k with probability proportional to exp(scores[k])."""
    cumulative = np.exp(scores - np.max(scores, axis=0)).cumsum(axis=0)
    return pd.Categorical((cumulative < ndtr(e) * cumulative[-1]).sum(axis=0))


#: The contests on which `reduce` was tuned, by name.
TRAINING = {
    "growth": Contest(
        "normal", 1, "exp(u/2) + 0.3e", lambda e, u: np.exp(u / 2) + 0.3 * e
    ),
    "wave": Contest(
        "uniform", 1, "sin 2u + 0.3e", lambda e, u: np.sin(2 * u) + 0.3 * e
    ),
    "bent line": Contest(
        "curved", 1, "|u - 0.5| + 0.3e", lambda e, u: abs(u - 0.5) + 0.3 * e
    ),
    "fan": Contest("heavy-tailed", 1, "exp(0.7u) e", lambda e, u: np.exp(0.7 * u) * e),
    "yes or no": Contest(
        "correlated",
        1,
        "yes with odds exp(3u)",
        lambda e, u: pd.Categorical(ndtr(e) < expit(3 * u)),
    ),
    "trough": Contest(
        "correlated", 2, "u + v² + 0.5e", lambda e, u, v: u + v**2 + 0.5 * e
    ),
    "funnel": Contest(
        "normal", 2, "u + 0.5 exp(v) e", lambda e, u, v: u + 0.5 * np.exp(v) * e
    ),
    "wild ridge": Contest(
        "heavy-tailed",
        2,
        "u / (0.5 + (v + 1.5)²) + 0.1 Cauchy",
        lambda e, u, v: u / (0.5 + (v + 1.5) ** 2) + 0.1 * _cauchy(e),
    ),
    "three sectors": Contest(
        "uniform",
        2,
        "classes with log-odds 0, 4u, 4v",
        lambda e, u, v: _classes(e, 0 * u, 4 * u, 4 * v),
    ),
    "three terms": Contest(
        "normal",
        3,
        "u + v² + 2 cos w + 0.3e",
        lambda e, u, v, w: u + v**2 + 2 * np.cos(w) + 0.3 * e,
    ),
}

#: The other contests, by name.
HELD_OUT = {
    "plateau": Contest(
        "heavy-tailed", 1, "tanh 2u + 0.4e", lambda e, u: np.tanh(2 * u) + 0.4 * e
    ),
    "ripple": Contest(
        "normal", 1, "cos 2u + 0.3e", lambda e, u: np.cos(2 * u) + 0.3 * e
    ),
    "wild bowl": Contest(
        "correlated", 1, "u² + 0.3 Cauchy", lambda e, u: u**2 + 0.3 * _cauchy(e)
    ),
    "counts": Contest(
        "curved",
        1,
        "Poisson with mean exp(1 + 0.6u)",
        lambda e, u: _poisson(np.exp(1 + 0.6 * u), e),
    ),
    "bow tie": Contest("uniform", 1, "(0.2 + |u|) e", lambda e, u: (0.2 + abs(u)) * e),
    "saddle": Contest("heavy-tailed", 2, "uv + 0.3e", lambda e, u, v: u * v + 0.3 * e),
    "hillside": Contest(
        "curved",
        2,
        "sin 1.5u + 0.7v + 0.3e",
        lambda e, u, v: np.sin(1.5 * u) + 0.7 * v + 0.3 * e,
    ),
    "noisy valley": Contest(
        "uniform",
        2,
        "u² + expit(3v) e",
        lambda e, u, v: u**2 + expit(3 * v) * e,
    ),
    "band and side": Contest(
        "correlated",
        2,
        "classes with log-odds 0, 3 - 4u², 4v",
        lambda e, u, v: _classes(e, 0 * u, 3 - 4 * u**2, 4 * v),
    ),
    "twist": Contest(
        "uniform",
        3,
        "uv + 2 tanh w + 0.3e",
        lambda e, u, v, w: u * v + 2 * np.tanh(w) + 0.3 * e,
    ),
}


def results() -> pd.DataFrame:
    """Return each method's mean ``error`` and its ``se`` on each model, at n = 200 and p = 10.

    ``python -m benchmarks.arena`` measures them, with the true dimension given. A method that
    refuses a model has no row for it.
    """
    with (files("sdrteach.teaching") / "arena.csv").open("rb") as file:
        return pd.read_csv(file)

"""Assessment problems, with different data and different answers for each student."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from ..core.options import listed
from ..core.types import Array, Seed
from ..inverse import sir
from . import models

P = 8
NAMES = np.array([f"x{j + 1}" for j in range(P)])
# A name in any script, less what a file system forbids or hides.
FOLDER = re.compile(r'(?![.\s])(?=.*\w)[^<>:"/\\|?*\x00-\x1f\x7f-\x9f]+')


@dataclass(frozen=True)
class Problem:
    """A ``question`` about some ``data``, for a student who has read up to ``chapter``.

    The ``answer`` is a number, which counts as right within ``tolerance``, or column names.
    """

    chapter: int
    question: str
    data: pd.DataFrame
    answer: float | str
    tolerance: float = 0


def problems(rng: Seed) -> list[Problem]:
    """Return one student's seven problems. The same seed gives the same data and answers."""
    setters = (_eigenvalue, _unseen, _dimension, _active, _integral, _bent, _spread)
    streams = np.random.default_rng(rng).spawn(len(setters))
    return [setter(stream) for setter, stream in zip(setters, streams, strict=True)]


def write_assessment(
    folder: str | Path, students: Iterable[str], secret: str
) -> pd.DataFrame:
    """Write a folder of questions and data for each student, and return the answer key.

    Each student's seed is a hash of her name and the ``secret``, so it does not depend on who
    else is in the class. Whoever knows the secret can compute the key, which is not written.

    Parameters
    ----------
    folder
        Where to make the students' folders. Nothing that exists is overwritten.
    students
        Names in any script, or numbers, which become the names of the folders. From a data
        frame, pass one column.
    secret
        A phrase that students cannot guess.
    """
    if _blank(secret):
        raise ValueError("The secret is empty, so any student could compute the key.")
    names = _names(students)
    if taken := [name for name in names if Path(folder, name).exists()]:
        raise ValueError(f"{folder} already holds {listed(taken)}. Name a new folder.")

    key = []
    for name in names:
        home = Path(folder, name)
        home.mkdir(parents=True)
        # An accent typed apart from its letter gives the same paper as the two in one.
        spelt = name if re.fullmatch(r"[\w .,@'-]+", name) else _composed(name)
        seed = int.from_bytes(hashlib.sha256(f"{secret}\n{spelt}".encode()).digest())
        text = "Give each answer with the code behind it, and say why your method suits the data.\n"
        for k, problem in enumerate(problems(seed), start=1):
            problem.data.to_csv(home / f"problem{k}.csv", index=False)
            text += f"\nProblem {k} (problem{k}.csv, after chapter {problem.chapter})\n"
            text += f"{problem.question}\n"
            key.append((name, k, problem.answer, problem.tolerance))
        (home / "questions.txt").write_text(text, encoding="utf-8")
    return pd.DataFrame(key, columns=["student", "problem", "answer", "tolerance"])


def _blank(value: object) -> bool:
    return pd.Series([value], dtype=object).isna().item() or not str(value).strip()


def _composed(name: str) -> str:
    return pd.Series([name], dtype=object).str.normalize("NFC").item()


def _names(students: Iterable[str]) -> list[str]:
    """Return the students' names, once sure that each can have a folder of its own."""
    entries = [students] if isinstance(students, str) else list(students)
    if isinstance(students, pd.DataFrame) or any(
        map(pd.api.types.is_list_like, entries)
    ):
        raise ValueError('students is a table. Pass one column, such as table["name"].')
    if blank := [k for k, entry in enumerate(entries, start=1) if _blank(entry)]:
        raise ValueError(
            f"Names are blank or missing at positions {listed(blank)}, counting from 1."
        )
    names = [str(entry) for entry in entries]
    if bad := [n for n in names if not FOLDER.fullmatch(n) or len(n.encode()) > 255]:
        raise ValueError(
            f"{listed(bad)} cannot name a folder. Start with a letter or a digit, keep it "
            'short, and leave out tabs, line breaks and < > : " / \\ | ? *'
        )
    folded = [_composed(name).casefold() for name in names]
    if twice := {n for n, f in zip(names, folded, strict=True) if folded.count(f) > 1}:
        raise ValueError(
            f"Several students are called {listed(twice)}. Tell them apart."
        )
    return names


def _table(X: Array, y: Array) -> pd.DataFrame:
    return pd.DataFrame(X, columns=NAMES).assign(y=y).round(5)


def _named(columns: Array) -> str:
    return " ".join(NAMES[np.sort(columns)])


def _eigenvalue(rng: Generator) -> Problem:
    X = models.normal(P, 0.5).draw(400, rng) * rng.lognormal(size=P)
    u = X[:, rng.integers(P)]
    data = _table(X, np.exp(u / u.std() + rng.uniform(0.4, 1.5) * rng.normal(size=400)))
    fit = sir(data[NAMES], data["y"], 1, slices=5)
    assert fit.eigenvalues is not None
    question = (
        "Cut y into five slices of equal size, and give each slice a number. What is the largest "
        "R-squared that a linear regression of those numbers on the predictors can reach?"
    )
    return Problem(4, question, data, round(float(fit.eigenvalues[0]), 3), 0.005)


def _unseen(rng: Generator) -> Problem:
    X, columns = rng.normal(size=(600, P)), rng.permutation(P)[:3]
    u = X[:, columns] @ rng.choice([-1, 1], 3) / np.sqrt(3)
    question = "y depends on one combination of three predictors. Which three?"
    return Problem(
        7, question, _table(X, abs(u) + 0.3 * rng.normal(size=600)), _named(columns)
    )


def _dimension(rng: Generator) -> Problem:
    X, dim = rng.normal(size=(1500, P)), int(rng.integers(4))
    u = X @ np.linalg.qr(rng.normal(size=(P, P))).Q
    terms = [2 * u[:, 0], u[:, 1] ** 2, 3 * np.cos(1.5 * u[:, 2])]
    y = sum(terms[:dim]) + 0.3 * rng.normal(size=1500)
    return Problem(
        10, "What is the dimension of the central subspace?", _table(X, y), dim
    )


def _active(rng: Generator) -> Problem:
    X = models.normal(P, 0.7).draw(800, rng)
    columns = rng.permutation(P)[: rng.integers(2, 5)]
    y = np.arcsinh(X[:, columns].sum(axis=1) + rng.normal(size=800))
    question = (
        "Every predictor is correlated with y. Which of them matter, given the others?"
    )
    return Problem(12, question, _table(X, y), _named(columns))


def _integral(rng: Generator) -> Problem:
    centre, width, area = (
        rng.uniform(-5, 5),
        rng.uniform(0.5, 3),
        round(rng.uniform(1, 9), 3),
    )
    t = rng.normal(size=1500)
    values = area * 15 / 24 * np.maximum(1 - (t / 1.5) ** 2, 0) ** 2 / width
    question = (
        "A smooth function was measured at random points x, of unknown density. It is zero "
        "outside their range. What is its integral, to within 2%?"
    )
    data = pd.DataFrame({"x": centre + width * t, "value": values}).round(5)
    return Problem(13, question, data, area, round(0.02 * area, 3))


def _bent(rng: Generator) -> Problem:
    ratio = round(rng.uniform(-0.6, 0.6), 2)
    X, y = models.symmetric(models.curved(P), 0.3, shift=-1).sample(1000, rng)
    X[:, 0] -= ratio * X[:, 1]
    question = "The mean of y depends only on x1 + c x2. What is c, to within 0.1?"
    return Problem(15, question, _table(X, y), ratio, 0.1)


def _spread(rng: Generator) -> Problem:
    X, (mean, spread) = models.uniform(P).draw(800, rng), rng.permutation(P)[:2]
    y = np.sin(2 * X[:, mean]) + 0.15 * (0.3 + X[:, spread] ** 2) * rng.normal(size=800)
    question = "One predictor changes the law of y, but not its mean. Which?"
    return Problem(18, question, _table(X, y), _named(np.array([spread])))

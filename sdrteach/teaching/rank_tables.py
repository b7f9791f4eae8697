"""Tables 3.2 to 3.6 of Portier (2013): the published rejection rates, and the means to redo them.

``python -m benchmarks.rank_tables`` recomputes all of the stored rates.
"""

from importlib.resources import files

import numpy as np
import pandas as pd

from ..core.types import Seed
from ..inference.rank.tests import RankTests
from .models.rank import MODELS

PUBLISHED_SAMPLES = 5_000
#: The eight tests of each row, as a statistic and a calibration.
TESTS = [
    ("singular", "wood"),
    ("singular", "rescaled"),
    ("singular", "adjusted"),
    ("singular", "bootstrap"),
    ("wald", "chi2"),
    ("wald", "bootstrap"),
    ("discrepancy", "chi2"),
    ("discrepancy", "bootstrap"),
]


def load() -> pd.DataFrame:
    """Return the 352 cells of the tables, one to a row.

    A cell is named by its ``table``, ``model``, ``level``, ``n``, ``rank``, ``statistic`` and
    ``calibration``. It has a ``published`` rate, and one ``recomputed`` from ``samples`` samples
    with ``draws`` bootstrap draws (0 for a limit law). ``z`` is their difference in standard
    errors, which allow for the Monte Carlo error of both.

    Examples
    --------
    >>> from sdrteach.teaching import rank_tables
    >>> len(rank_tables.load())
    352
    """
    with (files(__package__) / "rank_tables.csv").open("rb") as file:
        cells = pd.read_csv(file, dtype={"table": str})
    return cells.assign(z=standard_errors_apart(cells))


def standard_errors_apart(cells: pd.DataFrame) -> pd.Series:
    """Return the two-sample z of ``recomputed`` against ``published``, with their rates pooled."""
    ours, theirs = cells["samples"], PUBLISHED_SAMPLES
    rate = (ours * cells["recomputed"] + theirs * cells["published"]) / (ours + theirs)
    se = (rate * (1 - rate) * (1 / ours + 1 / theirs)) ** 0.5
    return (cells["recomputed"] - cells["published"]) / se.clip(lower=1e-12)


def trial(
    rng: Seed, model: str, n: int, rank: int, draws: int = 99, singular_draws: int = 499
) -> list[dict[str, object]]:
    """Draw one sample, and return the p-values of the eight tests as the thesis runs them.

    It suits ``study``. The singular-value statistic has its own number of draws, as they are cheap.

    Examples
    --------
    >>> from sdrteach.teaching import rank_tables, study
    >>> study(rank_tables.trial, model=["I"], n=[50], rank=[1], reps=2, rng=0).shape
    (16, 7)
    """
    rng = np.random.default_rng(rng)
    tests = RankTests(*MODELS[model].sample(n, rng), order=1, whiten=False, slices=5)
    outcomes: list[dict[str, object]] = []
    for statistic, calibration in TESTS:
        count = singular_draws if statistic == "singular" else draws
        pvalue = tests.run(rank, statistic, calibration, count, rng).pvalue
        outcomes.append(
            {"statistic": statistic, "calibration": calibration, "pvalue": pvalue}
        )
    return outcomes

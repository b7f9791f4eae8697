"""The result of a hypothesis test, and that of rank tests in sequence."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.types import Array
from ..core.units import Units
from .report import Report


@dataclass(frozen=True, repr=False, eq=False)
class TestResult(Report):
    """The outcome of a test. Printing it shows the hypothesis in words.

    Attributes
    ----------
    hypothesis
        The null hypothesis.
    method
        The statistic and its calibration.
    statistic
        The observed value. Large values count against the hypothesis.
    pvalue
        The probability, under the hypothesis, of a value at least as large.
    null_draws
        The resampled statistics, or None if the p-value comes from a limit law.
    null_law
        That limit law, with methods ``pdf`` and ``isf`` as in SciPy, or None.
    caveat
        What the test cannot see, if anything.
    units
        The number of independent units, or None if the test was not given rows.
    notes
        How the rows were used, in sentences.
    """

    __test__ = False  # pytest would take the name for a class of tests

    hypothesis: str
    method: str
    statistic: float
    pvalue: float
    null_draws: Array | None = None
    null_law: Any = None
    caveat: str = ""
    units: int | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_draws(
        cls,
        hypothesis: str,
        method: str,
        statistic: float,
        draws: Array,
        caveat: str = "",
    ) -> "TestResult":
        """Rank the statistic among its null draws. It counts as one of them, so p is never 0."""
        reached = np.count_nonzero(draws >= statistic - 1e-10 * abs(statistic))
        pvalue = (1 + int(reached)) / (1 + len(draws))
        return cls(hypothesis, method, float(statistic), pvalue, draws, caveat=caveat)

    def on(self, units: Units, notes: tuple[str, ...] = ()) -> "TestResult":
        """Return the result with an account of the rows that it rests on."""
        return replace(self, units=units.count, notes=(str(units), *notes))

    def plot(self, ax: Any = None) -> Any:
        """Draw the null distribution and the observed value on ``ax``, and return the axes."""
        from .plots import null_plot  # Matplotlib is slow to import

        return null_plot(
            self.statistic, self.pvalue, self.null_draws, self.null_law, ax
        )

    def _report(self) -> list[str | pd.DataFrame]:
        draws = "" if self.null_draws is None else f", {len(self.null_draws):,} draws"
        return [
            f"Null hypothesis: {self.hypothesis}",
            f"Statistic {self.statistic:.4g}, p-value {self.pvalue:.3g} ({self.method}{draws})",
            *self.notes,
            *filter(None, [self.caveat]),
        ]


@dataclass(frozen=True, repr=False, eq=False)
class RankEstimate(Report):
    """The first rank that is not rejected.

    Attributes
    ----------
    rank
        The estimate. If every rank is rejected, the largest that the slices and columns allow.
    level
        The level of each test.
    tests
        The results for the ranks 0, 1, ... that were tested.
    """

    rank: int
    level: float
    tests: tuple[TestResult, ...]
    _few_slices: bool = False  # whether more slices would allow a higher rank

    @property
    def table(self) -> pd.DataFrame:
        """The ``statistic`` and the ``pvalue`` of each rank, and whether it was ``rejected``."""
        rows = [(t.statistic, t.pvalue, t.pvalue <= self.level) for t in self.tests]
        columns = ["statistic", "pvalue", "rejected"]
        return pd.DataFrame(rows, columns=columns).rename_axis("rank")

    def _report(self) -> list[str | pd.DataFrame]:
        last = self.tests[-1]
        parts: list[str | pd.DataFrame] = [
            f"Estimated rank: {self.rank}, from tests at level {self.level:g} ({last.method})",
            self.table,
        ]
        if self.rank == len(self.tests):
            parts.append(
                "Every rank was rejected. The slices and columns allow no higher one to be tested."
                + (" Raise slices to test further." if self._few_slices else "")
            )
        return [*parts, *last.notes, last.caveat]

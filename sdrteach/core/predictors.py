"""The predictors: a table of numbers with named columns, read in blocks of rows."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from .options import listed
from .tables import as_array, as_pandas, holds_numbers
from .threads import one_thread
from .types import Array, Table

BLOCK = 100_000  # numbers in a block: few enough to stay in the processor's cache
WIDE = 200  # columns from which the products of a block gain from a second thread


def row_blocks(n: int, size: int = 2048) -> list[slice]:
    """Cut n rows into blocks, so that the temporary arrays of a sum stay in the cache."""
    return [slice(start, start + size) for start in range(0, n, size)]


class Predictors:
    """An n x p table of numbers, which is neither changed nor copied whole.

    Attributes
    ----------
    n, p
        The numbers of rows and columns.
    columns
        The column labels of a data frame, or None for an array.
    name
        What errors call the table.
    """

    def __init__(self, X: Table, name: str = "X") -> None:
        self.name = name
        self.columns: tuple[Hashable, ...] | None = None
        table = as_pandas(X)
        table = table.to_frame() if isinstance(table, pd.Series) else table
        if isinstance(table, pd.DataFrame):
            self.columns = tuple(table.columns.tolist())
            if len(set(self.columns)) < len(self.columns):
                twice = table.columns[table.columns.duplicated()].unique()
                raise ValueError(
                    f"{name} has several columns named {listed(twice)}. Rename them."
                )
        else:
            table = as_array(X)
            table = table[:, None] if table.ndim == 1 else table
        if table.ndim != 2 or table.shape[1] == 0:
            raise ValueError(
                f"{name} must be a dense table with one row for each observation and at least "
                f"one column, not a {type(X).__name__} of shape {np.shape(X)}."
            )
        self.n, self.p = table.shape
        self._table = self._numerical(table)

    @property
    def names(self) -> Sequence[Hashable]:
        """The labels of the columns, or their positions if they have none."""
        return range(self.p) if self.columns is None else self.columns

    def describe(self, which: Any) -> str:
        """Name the columns that a boolean mask marks, for an error message."""
        names = list(compress(self.names, which))
        return f"column{'s' if len(names) > 1 else ''} {listed(names)}"

    def marked(self, columns: Any) -> Array:
        """Return a mask of the columns that are given by name or by position."""
        places: dict[Hashable, int] = {name: j for j, name in enumerate(self.names)}
        if not any(isinstance(name, Integral) for name in places):
            places |= {j: j for j in range(self.p)}
        one = isinstance(columns, str) or not isinstance(columns, Iterable)
        wanted = (
            [columns]
            if one or (type(columns) is tuple and columns in places)
            else [*columns]
        )
        if not wanted or any(isinstance(name, bool | np.bool_) for name in wanted):
            raise ValueError(
                "columns must hold one or more names or positions, and not a mask."
            )
        unknown = [c for c in wanted if not isinstance(c, Hashable) or c not in places]
        if unknown:
            raise ValueError(
                f"X has no column {listed(unknown)}. Choose from {listed(self.names)}."
            )
        return np.isin(np.arange(self.p), [places[name] for name in wanted])

    def _numerical(self, table: Any) -> Any:
        """Refuse columns that are not numbers, and return the table ready to be read."""
        kinds = [table.dtype] if self.columns is None else table.dtypes.values
        if not all(kind.kind in "biuf" for kind in kinds):
            table = pd.DataFrame(table)
            bad = [not holds_numbers(column) for _, column in table.items()]
            if any(bad):
                raise ValueError(
                    f"{self.name} has text, categories, dates or other values that are not real "
                    f"numbers in {self.describe(bad)}. Drop or convert them: pandas.to_numeric "
                    "reads numerals, pandas.get_dummies(X, drop_first=True) encodes text and "
                    "categories, and dates can become a number of days."
                )
            table = table.where(table.notna(), np.nan)
        if self.n * self.p <= BLOCK:
            return _floats(table)
        if isinstance(table, np.ndarray):
            return table
        # A frame is stored by column, and converting it whole would copy it.
        return [column.values for _, column in table.items()]

    def read(self, rows: slice | Array, origin: Array) -> Array:
        """Return ``X[rows] - origin`` as a new array of floats."""
        if isinstance(self._table, np.ndarray):
            return _floats(self._table[rows]) - origin
        block = np.empty((self.p, len(self._table[0][rows])))
        for column, shift, out in zip(self._table, origin, block, strict=True):
            np.subtract(_floats(column[rows]), shift, out=out)
        return block.T

    def values(self) -> Array:
        """Return the whole table as a new array of floats."""
        return self.read(slice(None), np.zeros(self.p))

    def column(self, j: int) -> Array:
        """Return column j as floats. It may be the caller's own memory."""
        table = self._table
        return _floats(table[:, j] if isinstance(table, np.ndarray) else table[j])

    def take(self, rows: slice | Array) -> Any:
        """Return some rows as floats: a data frame if the columns are named, or else an array."""
        X = self.read(rows, np.zeros(self.p))
        return (
            X if self.columns is None else pd.DataFrame(X, columns=list(self.columns))
        )

    def blocks(self, origin: Array) -> Iterator[tuple[slice, Array]]:
        """Yield the positions and the values, less ``origin``, of successive blocks of rows."""
        size = max(BLOCK // self.p, 1024)
        cached = self.n > size and self.p <= WIDE
        with one_thread() if cached else nullcontext():
            for rows in row_blocks(self.n, size):
                yield rows, self.read(rows, origin)

    def project(self, origin: Array, basis: Array) -> Array:
        """Return ``(X - origin) @ basis``."""
        scores = np.empty((self.n, basis.shape[1]))
        for rows, block in self.blocks(origin):
            np.matmul(block, basis, out=scores[rows])
        return scores

    def require_finite(self) -> None:
        """Refuse missing and infinite values. This reads the table, so call it on suspicion."""
        missing, infinite = np.zeros((2, self.p), dtype=bool)
        for _, block in self.blocks(np.zeros(self.p)):
            missing |= np.isnan(block).any(axis=0)
            infinite |= np.isinf(block).any(axis=0)
        for cause, which in (("missing", missing), ("infinite", infinite)):
            if which.any():
                raise ValueError(
                    f"{self.name} has {cause} values in {self.describe(which)}. "
                    "Drop those rows from X and y, or replace every NaN and inf."
                )


def _floats(table: Any) -> Array:
    """Convert to float64. Missing values of the nullable types become NaN."""
    if isinstance(table, np.ndarray):
        return table.astype(float, copy=False)
    return table.to_numpy(dtype=float)

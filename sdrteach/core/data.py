"""The door through which every regression enters the library."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .options import check_count, listed
from .predictors import Predictors
from .response import Response
from .tables import as_array, as_pandas
from .types import Array, Column, Table


@dataclass(frozen=True)
class Data:
    """Predictors ``X`` and a response ``y`` that belong together: n rows, p predictors."""

    X: Predictors
    y: Response
    n: int
    p: int

    def take(self, rows: Array) -> "Data":
        """Return the regression in the rows at the given positions."""
        return check_data(self.X.take(rows), self.y.take(rows))


def check_data(X: Table, y: Column, dim: int = 1) -> Data:
    """Check a regression in which ``dim`` directions are sought.

    Faults that only arithmetic can reveal (missing values in X, constant or collinear columns)
    are reported when the moments are taken, so that X is read once.
    """
    check_count("dim", dim)
    predictors, response = Predictors(X), Response(y)
    n, p = predictors.n, predictors.p
    if len(response.values) != n:
        raise ValueError(
            f"X and y differ in length: {n} rows against {len(response.values)}. "
            "Pass one response for each row of X."
        )
    require_same_index(X, y, "y")
    if n <= p:
        raise ValueError(
            f"X has {n} rows and {p} columns, but needs more rows than columns. "
            "Add rows or drop columns."
        )
    if dim > p:
        raise ValueError(
            f"dim={dim} asks for more directions than the {p} columns of X hold. Lower dim."
        )
    return Data(predictors, response, n, p)


def require_same_index(X: Table, column: Column, name: str) -> None:
    """Refuse a table and a column whose rows are labelled differently."""
    indexed = pd.DataFrame | pd.Series
    if (
        isinstance(X, indexed)
        and isinstance(column, indexed)
        and not X.index.equals(column.index)
    ):
        raise ValueError(
            f"X and {name} have different pandas indexes, so their rows may not correspond. Align "
            f"them with {name}.loc[X.index], or pair them by position with {name}.to_numpy()."
        )


def require_at_most(most: int, count: int, what: str, method: str, remedy: str) -> None:
    """Refuse more rows, or more columns, than a method can handle in good time."""
    if count > most:
        raise ValueError(
            f"X has {count:,} {what}, and {method} takes at most {most:,} {what}. {remedy}"
        )


def match_columns(X: Any, columns: tuple[Hashable, ...] | None, p: int) -> Predictors:
    """Return new rows with their columns in the order of the training data."""
    X = as_pandas(X)
    if isinstance(X, pd.Series):
        # After a fit to one column, a Series is that column unless it is labelled like a row.
        row = columns is not None and columns[0] in X.index and X.name != columns[0]
        if p > 1 or (row and not isinstance(X.index, pd.RangeIndex)):
            X = X.to_frame().T
    elif p > 1 and not isinstance(X, pd.DataFrame) and as_array(X).ndim == 1:
        X = as_array(X)[None]
    if columns is not None and isinstance(X, pd.DataFrame):
        absent = [name for name in columns if name not in X.columns]
        if absent:
            raise ValueError(
                f"X lacks {listed(absent)}. Pass every column that the fit used."
            )
        X = X[list(columns)]
    predictors = Predictors(X)
    if predictors.p != p:
        raise ValueError(
            f"X has {predictors.p} columns. Pass the {p} that the fit used."
        )
    return predictors

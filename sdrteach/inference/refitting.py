"""Calling a user's estimator on resampled data."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ..core.types import Column, Table
from ..results import Reduction

Estimator: TypeAlias = Callable[[Any, Any, int], Reduction]


def fit_with(estimator: Any, X: Table, y: Column, dim: int | None) -> Reduction:
    """Call what should be an estimator."""
    fit = estimator(X, y, dim) if callable(estimator) else None
    if not isinstance(fit, Reduction):
        raise ValueError(
            "The estimator must be a function such as sdr.sir, which takes (X, y, dim) and "
            "returns a Reduction. Set its options with functools.partial."
        )
    return fit

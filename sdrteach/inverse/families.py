"""Families of test functions, evaluated on the responses."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.data import Data
from ..core.options import check_choice, check_count, check_flag
from ..core.slices import Slices
from ..core.types import Array

Function: TypeAlias = Callable[[Array], ArrayLike]
Family: TypeAlias = str | Function | Sequence[Function] | None
MAX_FUNCTIONS = 100  # functions in a named family: each takes a column of n numbers


def polynomial(t: Array, size: int, ranks: bool) -> Array:
    """Return Legendre's polynomials of the ranks, or else y, y ** 2, ..."""
    if ranks:
        return np.polynomial.legendre.legvander(2 * t - 1, size)[:, 1:]
    return t[:, None] ** np.arange(1, size + 1)


def fourier(t: Array, size: int, ranks: bool) -> Array:
    """Return cos(k pi t) of the ranks t, or else sin y, cos y, sin 2y, cos 2y, ..."""
    if ranks:  # cos(ka) is Chebyshev's polynomial of cos(a), and cheaper so
        return np.polynomial.chebyshev.chebvander(np.cos(np.pi * t), size)[:, 1:]
    k = np.arange(size)
    return np.sin(t[:, None] * (k // 2 + 1) + k % 2 * np.pi / 2)


SMOOTH = {"fourier": fourier, "polynomial": polynomial}


def uniform_ranks(y: Array) -> Array:
    """Return (rank - 1/2) / n, where equal values share their average rank."""
    # SciPy's rankdata would do, but its module takes half a second to import.
    _, group, counts = np.unique(y, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / len(y))[group]


def check_switches(ranks: bool | None, normalise: bool) -> None:
    """Check the two switches that every family takes."""
    check_flag("normalise", normalise)
    if ranks is not None:
        check_flag("ranks", ranks)


def is_indicator(data: Data, family: Family) -> bool:
    """Say whether the functions are the indicators of slices, the default for classes."""
    if isinstance(family, str):
        return check_choice("family", family, [*SMOOTH, "indicator"]) == "indicator"
    return family is None and data.y.classes is not None


def family_values(
    data: Data, family: Family, size: int | None, ranks: bool | None, default: int
) -> Array:
    """Return the n x K values of a smooth family, or of the caller's own functions."""
    y = data.y.ordered("this family of test functions")
    family = "fourier" if family is None else family
    ranks = isinstance(family, str) if ranks is None else ranks
    t = uniform_ranks(y) if ranks else y
    if isinstance(family, str):
        K, smooth = (
            check_count("size", default if size is None else size),
            SMOOTH[family],
        )
        if K > max(MAX_FUNCTIONS, default):
            raise ValueError(
                f"size={K} exceeds {MAX_FUNCTIONS} functions. Lower it, or use cir."
            )
        return evaluate(lambda t: smooth(t, K, ranks), t, "family")
    functions = family if isinstance(family, Sequence) and len(family) else [family]
    if size is not None or not all(map(callable, functions)):
        raise ValueError(
            "family must be a name, or else a function or a list of functions with no size."
        )
    return np.hstack([evaluate(function, t, "family") for function in functions])


def evaluate(function: Any, t: Array, option: str) -> Array:
    """Call a function on the responses, and return its values as checked columns."""
    with np.errstate(all="ignore"):
        values = np.asarray(function(t.copy()))
    if (
        values.ndim not in (1, 2)
        or len(values) != len(t)
        or values.dtype.kind not in "biuf"
    ):
        raise ValueError(
            f"{option} must take an array of {len(t)} responses, and return a real number for "
            f"each, not {values.dtype} values of shape {values.shape}."
        )
    values = values.astype(float, copy=False).reshape(len(t), -1)
    if not abs(values).max() < 1e70:  # fourth powers must not overflow
        raise ValueError(
            f"{option} gives missing, infinite or huge values on these responses. "
            "Change the function, or rescale y."
        )
    return values


def require_functions(count: int, dim: int, method: str) -> None:
    """Refuse to seek more directions than there are independent test functions."""
    if count < dim:
        raise ValueError(
            f"dim={dim} asks for more directions than {method} can find: on these responses its "
            f"test functions give at most {count}. Lower dim, or use more functions if y has "
            "more values."
        )


def contrasts(slices: Slices) -> Array:
    """Return the H x (H - 1) values, slice by slice, of the centred indicators of all but the last.

    The centred indicators add up to zero, so the last says nothing new.
    """
    shares = slices.sizes / slices.sizes.sum()
    return (np.eye(len(slices)) - shares)[:, :-1]

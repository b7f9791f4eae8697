"""The box at whose sides a density ends, and the mirror images of points in those sides."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.options import listed
from ..core.predictors import Predictors
from ..core.types import Array

Bounds: TypeAlias = ArrayLike | Mapping[Any, Any] | list[Any] | None

MAX_IMAGES = 500_000  # p bounded columns can give each point 3^p - 1 of them
# Where a density jumps, the tenth point from the side is about a tenth as far as the hundredth. It
# is more than this share as far in about one sample of a million.
FADING = 0.29


def check_bounds(bounds: Any, points: Predictors) -> Array:
    """Return the lower sides in one row and the upper in another, infinite where there is none."""
    if bounds is None:
        bounds = {}
    if isinstance(bounds, Mapping | pd.DataFrame):
        if unknown := [name for name in bounds if name not in points.names]:
            raise ValueError(
                f"bounds names {listed(unknown)}, but the columns of X are {listed(points.names)}."
            )
        bounds = [bounds.get(name, (None, None)) for name in points.names]
    try:
        pairs = np.array(bounds, dtype=object, ndmin=2)
        box = np.where(pairs == np.array(None), [-np.inf, np.inf], pairs).astype(float)
        valid = pairs.shape == (points.p, 2) and (box[:, 0] < box[:, 1]).all()
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise ValueError(
            f"bounds must hold a pair (low, high), with low < high, for each of the {points.p} "
            "columns of X, or be a dict of such pairs by column name. Use None for an open side."
        )
    X = points.values()
    outside = (box[:, 0] > X) | (box[:, 1] < X)
    if outside.any():
        raise ValueError(
            f"X lies outside bounds in {points.describe(outside.any(axis=0))}, in "
            f"{outside.any(axis=1).sum()} of its rows. Widen the bounds, or drop those rows from X "
            "and values to integrate over the box alone."
        )
    return box.T


def reached_sides(X: Array, box: Array) -> Array:
    """Return the box without the sides at which the density fades away: it has no jump there."""
    if len(X) < 100 or np.isinf(box).all():
        return box
    distances = np.sort(abs(X - box[:, None]), axis=1)
    fades = distances[:, 9] > FADING * distances[:, 99]
    return np.where(fades, [[-np.inf], [np.inf]], box)


def with_images(X: Array, box: Array, rows: Array, reach: Array) -> tuple[Array, Array]:
    """Append to X its mirror images that come within ``reach`` of the given rows in each column.

    Also returns the row from which each point or image comes.
    """
    sources = np.arange(len(X))
    lows, highs = (
        X[rows].min(axis=0, initial=np.inf) - reach,
        X[rows].max(axis=0, initial=-np.inf) + reach,
    )
    for k in np.flatnonzero(np.isfinite(box).any(axis=0)):
        mirrored = 2 * box[:, k, None] - X[:, k]
        near = (lows[k] < mirrored) & (mirrored < highs[k])
        if len(X) + near.sum() > MAX_IMAGES:
            raise ValueError(
                f"bounds give more than {MAX_IMAGES:,} mirror images, since most points are near "
                "several sides. Use fewer dimensions, or a smaller bandwidth."
            )
        images = X[near.nonzero()[1]]
        images[:, k] = mirrored[near]
        X, sources = np.r_[X, images], np.r_[sources, sources[near.nonzero()[1]]]
    return X, sources

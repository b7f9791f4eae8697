"""Choosing the rows at which local fits are made."""

import numpy as np

from ..core.rows import equal_rows, sampling_keys
from ..core.types import Array


def choose_anchors(Z: Array, Y: Array, count: int) -> tuple[Array, Array]:
    """Return the positions of about ``count`` rows, and the share of the sample each stands for.

    The rows look like a random sample, but are the same points whatever the order of the rows
    and whatever invertible affine map is applied to the predictors. A repeated point is chosen
    at most once, with a larger share (priority sampling: Duffield, Lund and Thorup, 2007).
    Points that a symmetry of the data makes indistinguishable are chosen together, so a designed
    experiment without noise can give more than ``count``.

    Parameters
    ----------
    Z, Y
        The whitened predictors (n x p), and standardised responses (n x K).
    """
    n = len(Z)
    if n <= count:
        return np.arange(n), np.full(n, 1 / n)
    _, rows, repeats = np.unique(
        equal_rows(Z.round(9)), return_index=True, return_counts=True
    )
    if len(rows) <= count:
        return rows, repeats / n

    rank = sampling_keys(Z, Y)[rows] / repeats
    last = np.partition(rank, count - 1)[count - 1] + 1e-9
    chosen = rank <= last
    shares = np.maximum(repeats[chosen], 1 / last)
    return rows[chosen], shares / shares.sum()

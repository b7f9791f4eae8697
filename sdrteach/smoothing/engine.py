"""Sums over all pairs of an anchor and a row, one small tile of kernel weights at a time."""

from collections.abc import Callable

import numpy as np

from ..core.predictors import row_blocks
from ..core.progress import progress
from ..core.threads import one_thread
from ..core.types import Array
from .kernels import Kernel

# The shape of a tile, which stays in the processor's cache.
TILE_ANCHORS, TILE_ROWS = 128, 384


def kernel_sums(
    kernel: Kernel,
    points: Array,
    anchors: Array,
    terms: Array | Callable[[slice], Array] | None = None,
    *,
    leave_out: Array | None = None,
    squares: bool = False,
    label: str | None = None,
) -> Array:
    r"""Return :math:`\sum_i K(t_j, U_i) \, V_i` for each anchor :math:`t_j`, in row j.

    The weights are never held whole.

    Parameters
    ----------
    kernel
        A function from :mod:`sdrteach.smoothing.kernels`.
    points, anchors
        The :math:`U_i` and the :math:`t_j`, in rows, already divided by the bandwidth.
    terms
        The :math:`V_i` in rows, or a function that returns them for a slice of rows. By default
        :math:`V_i = 1`.
    leave_out
        For each anchor, the position of one row that its sum omits.
    squares
        Whether to append a column with the sum of the squared weights.
    label
        The name of a progress bar, if slow sums are to show one.
    """
    values = np.ones((len(points), 1)) if terms is None else terms
    read = values if callable(values) else values.__getitem__
    q = read(slice(1)).shape[1]
    sums = np.zeros((len(anchors), q + squares))
    with one_thread():
        for rows in progress(row_blocks(len(points), TILE_ROWS), label):
            V = read(rows)
            for near in row_blocks(len(anchors), TILE_ANCHORS):
                K = kernel(anchors[near], points[rows])
                if leave_out is not None:
                    own = leave_out[near] - rows.start
                    inside = (own >= 0) & (own < TILE_ROWS)
                    K[inside, own[inside]] = 0
                sums[near, :q] += K @ V
                if squares:
                    sums[near, q] += np.vecdot(K, K)
    return sums

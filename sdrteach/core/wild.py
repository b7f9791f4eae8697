"""Wild cells: values so far from the rest of their column that they would decide the answer."""

import numpy as np

from .data import Data
from .types import Array
from .whitening import Whitening

# A value is wild if it lies this many times as far from the median as any tame one. In a normal
# column that is some 12 standard deviations. The tail of a skewed one has no such gap.
GAP = 4
# The share of a column's values, those at the median apart, that may be wild.
MOST_WILD = 0.05
FEWEST_VALUES = 20  # in fewer, a gap is no surprise


def wild_cells(column: Array) -> Array:
    """Mark the few values that a wide gap parts from the rest, such as 9999 for a blank."""
    distances = abs(column / 2 - np.median(column / 2))  # halved, so as not to overflow
    varying = np.count_nonzero(distances)
    if len(column) < FEWEST_VALUES or varying < 3:
        return np.zeros(len(column), dtype=bool)
    count = max(int(MOST_WILD * varying), 1) + 1
    furthest = np.sort(np.partition(distances, -count)[-count:])
    gaps = np.flatnonzero(furthest[1:] / GAP > furthest[:-1])
    return distances > furthest[gaps[0] if len(gaps) else -1]


def dominant_rows(data: Data, whitening: Whitening, centred: Array) -> list[str]:
    """Name any row that holds over half of the variance of a column, or of the response.

    ``centred`` is X less its mean, or a random part of it. The rest is read only if that part has
    such a row, or lacks much of some column's variance.
    """
    if data.n < FEWEST_VALUES:
        return []
    squares, variance, found = centred**2, whitening.covariance.diagonal(), []
    suspect = (squares > data.n * variance / 2).any()
    if len(centred) < data.n:
        suspect |= (abs(squares.mean(axis=0) / variance - 1) > 1 / 3).any()
    columns = {
        f"column {name!r}": data.X.column(j)
        for j, name in enumerate(data.X.names)
        if suspect
    }
    if data.y.classes is None:
        columns["the response"] = data.y.values
    for name, column in columns.items():
        low, high = column.argmin(), column.argmax()
        t = column / 2 - column[low] / 2
        t /= t[high]  # now it runs from 0 to 1
        mean = t.sum() / data.n
        share = max(mean, 1 - mean) ** 2 / (t @ t - data.n * mean**2)
        if share > 0.5:
            row = low if mean > 0.5 else high
            found.append(
                f"The row at position {row} holds {share:.0%} of the variance of {name}, where "
                f"it is {column[row]:g}. Check that value."
            )
    return found

"""The door for functions that answer a question: wild rows set aside, and related rows found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .data import Data
from .options import listed
from .types import Array, Column, Table
from .units import Units, check_groups, find_units
from .wild import MOST_WILD, wild_cells


@dataclass(frozen=True)
class Screened:
    """The ``data`` less its wild rows, the ``groups`` of those kept, and ``notes`` that say so."""

    data: Data
    groups: Array | None
    notes: tuple[str, ...] = ()

    @cached_property
    def units(self) -> Units:
        """The independent units."""
        return find_units(self.data, self.groups)


def screen(
    data: Data, X: Table, groups: Column | None, *, mean: bool = False
) -> Screened:
    """Check the groups against ``X`` as the caller gave it, and set aside rows with a wild cell.

    Choosing rows by X alone leaves the law of y given X as it is. So nothing is biased if the
    value was a true one after all. A method that models the ``mean`` of y, and not its ranks,
    must screen y too.
    """
    labels = check_groups(groups, X, data.n)
    data.X.require_finite()
    columns = dict(enumerate(map(data.X.column, range(data.p))))
    if mean and data.y.classes is None:
        columns[data.p] = data.y.values
    cells = {j: at for j, column in columns.items() if (at := wild_cells(column)).any()}
    wild = np.logical_or.reduce([np.zeros(data.n, dtype=bool), *cells.values()])
    kept = np.flatnonzero(~wild)
    # If many rows have one, they are a feature of the table. And y must still vary.
    if not cells or wild.mean() > 4 * MOST_WILD or np.ptp(data.y.values[kept]) == 0:
        return Screened(data, labels)

    names = [*data.X.names, data.y.name]
    where = listed(names[j] for j in cells)
    if flat := [j for j, x in columns.items() if np.ptp(x[kept]) == 0 < np.ptp(x)]:
        raise ValueError(
            f"{listed(names[j] for j in flat)} would be constant without the rows that have a wild "
            f"value in {where}. Replace the wild values, say by their column's median, or drop "
            "what marks them."
        )
    rows = np.flatnonzero(wild).tolist()
    shown = ", ".join(map(str, rows[:5])) + ", ..." * (len(rows) > 5)
    note = (
        f"Set aside {len(rows):,} of {data.n:,} rows (at position {shown}) for a value far from "
        f"all others in {where}."
    )
    return Screened(data.take(kept), None if labels is None else labels[kept], (note,))

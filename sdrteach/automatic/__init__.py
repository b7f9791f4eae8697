"""`reduce`: working laws, surfaces, the index fit, its starts, and the choice of dimension."""

from .dimension import held_out_gains, smallest_adequate
from .index import (
    IndexFit,
    fit_index,
    smoothing_step,
    turning_step,
    turning_terms,
)
from .reduce import reduce
from .starts import starts
from .working_laws import location_score, scale_score, working_law

__all__ = [
    "IndexFit",
    "fit_index",
    "held_out_gains",
    "location_score",
    "reduce",
    "scale_score",
    "smallest_adequate",
    "smoothing_step",
    "starts",
    "turning_step",
    "turning_terms",
    "working_law",
]

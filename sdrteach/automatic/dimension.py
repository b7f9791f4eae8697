"""Choosing the dimension by how well each one predicts rows that it has not seen."""

from math import ceil, log

import numpy as np
import pandas as pd

from ..core.progress import progress
from ..core.types import Array, Seed
from .starts import fits_by_dimension
from .working_laws import WorkingLaw

FOLDS = 5
ENOUGH = 2_000  # held-out rows: a large sample needs fewer folds
MOST = 6  # directions: a smooth function of more is rarely learnt
# The share of each prediction that ignores X, so that no one row can decide.
DOUBT = 0.05
MARGIN = 0.5  # standard errors. A whole one would drop weak directions more often.


def held_out_gains(log_q: Array, log_q0: Array) -> Array:
    """Return log(0.95 q / q0 + 0.05) for each row, from its log densities with and without X."""
    return np.logaddexp(log(1 - DOUBT) + log_q - log_q0, log(DOUBT))


def smallest_adequate(gain: Array, se: Array) -> int:
    """Return the smallest dimension that comes within half a standard error of the best."""
    return int(np.argmax(gain + MARGIN * se >= gain.max()))


def evidence(Z: Array, law: WorkingLaw, unit: Array, rng: Seed) -> pd.DataFrame:
    """Return the held-out log-likelihood of each dimension, as a gain per row over dimension 0.

    The whole search is run again without each fold, and the rows of one ``unit`` share a fold.
    Dimensions are added until one does harm, but 2 is always tried, since two directions may act
    only together. ``se`` is the standard error of the difference from the best dimension.
    """
    unit = np.unique(unit, return_inverse=True)[1]
    fold = np.random.default_rng(rng).permutation(unit.max() + 1)[unit] % FOLDS
    held = [fold == k for k in np.unique(fold)[: ceil(FOLDS * ENOUGH / len(Z))]]
    searches = [fits_by_dimension(Z[~out], law[~out]) for out in held]
    scores, gains = [], []
    for dim in progress(range(min(Z.shape[1], MOST) + 1), "reduce"):
        pairs = zip(map(next, searches), held, strict=True)
        scores.append(
            np.hstack([fit.log_density(Z[out], law[out]) for fit, out in pairs])
        )
        gains.append(held_out_gains(scores[-1], scores[0]))
        if dim >= 2 and gains[-1].sum() < gains[-2].sum():
            break

    gain = np.mean(gains, axis=1)
    behind = np.transpose(gains - gains[gain.argmax()]) - (gain - gain.max())
    by_unit = pd.DataFrame(behind).groupby(np.hstack([unit[out] for out in held])).sum()
    se = np.sqrt((by_unit**2).sum()) / len(behind)
    return pd.DataFrame({"gain": gain.round(12) + 0, "se": se}).rename_axis("dim")

"""The search for the best composite function of each dimension."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from ..core.types import Array
from .composite import EXACT, Composite, FeatureSample, descend
from .sieve import sizes
from .starts import by_moments, by_scanning, from_above, turned

THOROUGH = 3  # up to this dimension, the descent has several starts
MOST_TURNED = 400  # entries of A beyond which a descent is too costly
# The most steps of a descent: to compare starts, and from the best one.
SKETCH, FINISH = 6, 10
# The criterion is ragged in the size, so one failure does not end the search.
PATIENCE = 3


def fit_dimensions(
    sample: FeatureSample, top: int, wanted: int, rng: Generator
) -> list[Composite]:
    """Fit the dimensions 1 to ``top``, each from the indices of the one before and a new one.

    Past ``wanted``, effort goes only where it may change the choice: once a dimension has failed
    to help, later ones just append their new index, unless that alone gives the best fit yet.
    """
    A, residuals = np.empty((len(sample.F), 0)), sample.y
    axes = by_moments(sample, A, residuals)
    fits: list[Composite] = []
    for dim in range(1, top + 1):
        new = [by_moments(sample, A, residuals)[:, 0]]
        hopeful = dim <= wanted or best(fits) is fits[-1]
        if hopeful and dim <= THOROUGH:
            new += list(by_scanning(sample, axes, residuals, rng))
        starts = [np.column_stack([A, a]) for a in new]
        fit = settle(sample, starts) if hopeful else resize(sample, starts[0])
        if dim == 1:  # with few rows, a curved start may never find its way to the line
            fit = best([fit, straight(sample, fit.A)])
        if not hopeful and best([*fits, fit]) is fit:
            fit = settle(sample, starts)
        fits.append(fit)
        # A dimension may win only because the one below it is stuck in a local minimum.
        k = dim - 1
        while 0 < k <= THOROUGH and best(fits) is fits[k]:
            fits[k - 1] = best([fits[k - 1], settle(sample, from_above(fits[k]))])
            k -= 1
        A, residuals = fit.A, fit.residuals
    return fits


def settle(sample: FeatureSample, starts: list[Array]) -> Composite:
    """Descend from each start in a small sieve, then tune the size and indices of the best."""
    dim = starts[0].shape[1]
    if starts[0].size > MOST_TURNED:
        return resize(sample, starts[0])
    # Enough degrees for a bend or two in each index, in a few dozen terms.
    size = min(max(10 - 2 * dim, 2), sizes(dim, sample.n)[-1])

    def sketch(A: Array) -> Composite:
        return descend(Composite(sample, A, size), SKETCH)

    A = min(map(sketch, starts), key=lambda fit: fit.loss).A
    finalists = [A, sketch(turned(A)).A] if dim == 2 else [A]
    fit = best(descend(resize(sample, A, size), FINISH) for A in finalists)
    return best([fit, descend(resize(sample, fit.A, fit.sieve.size), FINISH)])


def straight(sample: FeatureSample, A: Array) -> Composite:
    """Return the linear regression. If it is flat, any index will do, such as A."""
    slopes = sample.F @ sample.y[:, None] / sample.n
    return Composite(sample, slopes if np.sum(slopes**2) > EXACT else A, 1)


def resize(sample: FeatureSample, A: Array, hint: int = 1) -> Composite:
    """Return the fit of the best size. Past ``hint``, a few failures in a row end the search."""
    first, *others = sizes(A.shape[1], sample.n)
    fit, failures = Composite(sample, A, first), 0
    for size in others:
        larger = Composite(sample, A, size)
        if larger.criterion < fit.criterion:
            fit, failures = larger, 0
        elif size > hint and (failures := failures + 1) == PATIENCE:
            break
    return fit


def best(fits: Iterable[Composite]) -> Composite:
    """Return the first fit of least criterion."""
    return min(fits, key=lambda fit: fit.criterion)

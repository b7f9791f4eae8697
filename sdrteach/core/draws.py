"""Random draws, made a batch at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from .options import check_count
from .progress import progress
from .threads import one_thread
from .types import Array

MAX_DRAWS = 100_000  # enough for p-values down to 0.00001
BUDGET = 500_000  # numbers in the largest array of a batch


def check_draws(draws: object) -> int:
    """Return the number of draws as an int, if it is within the limit."""
    return check_count("draws", draws, most=MAX_DRAWS)


def batch_for(numbers: int) -> int:
    """Return how many draws to make at once, if each holds this many numbers."""
    return max(BUDGET // numbers, 1)


def batch_sizes(draws: int, batch: int) -> Iterator[int]:
    """Yield sizes of at most ``batch`` that add up to ``draws``, under a bar if they are slow."""
    for done in progress(range(0, draws, batch), "Resampling"):
        yield min(batch, draws - done)


def in_batches(draw: Callable[[int], Array], draws: int, batch: int) -> Array:
    """Call ``draw(size)``, with sizes of at most ``batch``, until there are ``draws`` results."""
    with one_thread():
        return np.concatenate([draw(size) for size in batch_sizes(draws, batch)])


def signs(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Draw independent signs, or Rademacher multipliers."""
    return np.where(rng.integers(2, size=shape, dtype=bool), 1.0, -1.0)

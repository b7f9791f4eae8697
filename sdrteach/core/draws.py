"""Random draws, made a batch at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from .threads import one_thread
from .types import Array

BUDGET = 500_000  # numbers in the largest array of a batch


def batch_for(numbers: int) -> int:
    """Return how many draws to make at once, if each holds this many numbers."""
    return max(BUDGET // numbers, 1)


def batch_sizes(draws: int, batch: int) -> Iterator[int]:
    """Yield sizes of at most ``batch`` that add up to ``draws``."""
    for done in range(0, draws, batch):
        yield min(batch, draws - done)


def in_batches(draw: Callable[[int], Array], draws: int, batch: int) -> Array:
    """Call ``draw(size)``, with sizes of at most ``batch``, until there are ``draws`` results."""
    with one_thread():
        return np.concatenate([draw(size) for size in batch_sizes(draws, batch)])


def signs(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Draw independent signs, or Rademacher multipliers."""
    return np.where(rng.integers(2, size=shape, dtype=bool), 1.0, -1.0)

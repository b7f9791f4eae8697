"""A progress bar for work that turns out to be slow."""

import os
from collections.abc import Iterable, Iterator, Sized
from time import monotonic
from typing import TypeVar

PATIENCE = 1.0  # seconds before a bar appears

T = TypeVar("T")


def progress(
    steps: Iterable[T], label: str | None, total: int | None = None
) -> Iterator[T]:
    """Yield the steps, under a bar once they have taken a while.

    There is a bar only in a terminal or a notebook, and none without a label or if the environment
    variable ``TQDM_DISABLE`` is set.
    """
    total = len(steps) if isinstance(steps, Sized) else total
    start, remaining = monotonic(), iter(steps)
    for done, step in enumerate(remaining, start=1):
        yield step
        if (
            label
            and monotonic() - start >= PATIENCE
            and not os.environ.get("TQDM_DISABLE")
        ):
            from tqdm.auto import tqdm

            class Bar(tqdm):  # type: ignore[misc]
                monitor_interval = 0  # or tqdm starts a thread, which a browser cannot

            yield from Bar(
                remaining,
                label,
                total,
                initial=done,
                miniters=1,
                leave=False,
                disable=None,
            )

"""Keeping small matrix products on one core."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# The thread count belongs to the process. If two calls both set it, the later one would take the
# earlier one's limit for the user's own setting, and restore that.
_owner = Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep NumPy's linear algebra on a single thread, unless another call already does.

    Handing half of a matrix from one core's cache to another's costs more than it saves: a loop
    over such matrices can take twice as long on two threads as on one.
    """
    # A browser has one thread, and threadpoolctl warns there.
    if sys.platform == "emscripten" or not _owner.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _owner.release()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()

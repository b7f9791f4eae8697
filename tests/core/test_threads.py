from contextlib import contextmanager
from types import SimpleNamespace

from sdrteach.core import threads


def test_overlapping_calls_restore_the_number_of_threads(monkeypatch):
    """Before threadpoolctl 3.8, each limit restores whatever number it found."""
    blas = SimpleNamespace(count=4)

    @contextmanager
    def limit(limits, user_api):
        found, blas.count = blas.count, limits
        yield
        blas.count = found

    monkeypatch.setattr(threads, "_libraries", lambda: SimpleNamespace(limit=limit))
    for _ in range(2):
        first, second = threads.one_thread(), threads.one_thread()
        first.__enter__(), second.__enter__()
        assert blas.count == 1
        first.__exit__(None, None, None), second.__exit__(None, None, None)
        assert blas.count == 4

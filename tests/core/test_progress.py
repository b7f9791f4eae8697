import itertools
import sys

import numpy as np
import pytest

import sdrteach as sdr
from sdrteach.core import progress


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr(progress, "monotonic", itertools.count(step=0.9).__next__)


def test_a_bar_shows_only_for_slow_labelled_work_in_a_terminal(
    capsys, monkeypatch, slow
):
    assert list(progress.progress(range(5), "piped")) == [0, 1, 2, 3, 4]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(progress.progress(range(1), "quick")) == [0]
    assert list(progress.progress(range(5), None)) == [0, 1, 2, 3, 4]
    assert not capsys.readouterr().err
    assert list(progress.progress(range(5), "slow")) == [0, 1, 2, 3, 4]
    assert "slow" in capsys.readouterr().err


@pytest.mark.parametrize(
    "test", [sdr.rank_test, sdr.dimension_test, sdr.predictor_test]
)
def test_long_resampling_shows_a_bar(test, capsys, monkeypatch, slow):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    X = np.random.default_rng(0).normal(size=(100, 4))
    test(X[:, 1:], X[:, 0], 0, draws=100_000)
    assert "Resampling" in capsys.readouterr().err

import numpy as np
import pytest

from benchmarks import rank_tables as command
from sdrteach.teaching import rank_tables
from sdrteach.teaching.models import rank


def test_the_stored_rates_agree_with_the_published_ones():
    cells = rank_tables.load()
    tests = list(zip(cells["statistic"], cells["calibration"], strict=True))
    assert tests == rank_tables.TESTS * 44 and cells["samples"].min() >= 2_000
    assert (cells["z"].abs() <= 3).mean() >= 0.95


def test_a_stored_row_is_that_of_this_code():
    """With the same seeds, only a p-value on the very edge could fall the other way."""
    cells, setting = rank_tables.load(), ("I", 50, 1, 0.05)
    rows = list(cells[command.ROW].drop_duplicates().itertuples(index=False))
    r = rows.index(setting)
    stored = cells[8 * r : 8 * r + 8]
    steps = range(stored["samples"].iloc[0] // command.STEP)
    counts = sum(command.rejections([s, r], *setting) for s in steps)
    np.testing.assert_allclose(counts, stored["recomputed"] * stored["samples"], atol=2)


def test_an_interrupted_run_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "STEP", 3)
    cells, real, calls = rank_tables.load()[:16], command.rejections, []

    def interrupted(seed, *row):
        calls.append(seed)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return real(seed, *row)

    whole = command.recompute(cells, 6, tmp_path / "whole.json")
    monkeypatch.setattr(command, "rejections", interrupted)
    with pytest.raises(KeyboardInterrupt):
        command.recompute(cells, 6, tmp_path / "parts.json")
    assert command.recompute(cells, 6, tmp_path / "parts.json").equals(whole)
    assert calls == [[0, 0], [0, 1], [1, 0], [1, 0], [1, 1]]


def test_independent_student_has_its_stated_covariance():
    design = rank.independent_student(3, 9)
    X = design.draw(100_000, np.random.default_rng(0))
    np.testing.assert_allclose(np.cov(X.T), design.covariance, atol=0.04)

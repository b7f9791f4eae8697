from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config

import sdrteach as sdr
from sdrteach.core import progress
from sdrteach.teaching import models, slope, study, summarise


def mean_error(rng, n):
    return {"error": rng.normal(size=n).mean() ** 2}


@pytest.fixture(params=["processes", "Dask"])
def backend(request):
    """Yield the options of a study that runs on two workers."""
    if request.param == "processes":
        yield {"workers": 2}
        return
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, parallel_config(backend="dask"):
        yield {}
        assert any(
            client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        )


def test_same_table_on_any_workers(backend):
    def trial(rng, n, p):
        model = models.linear(models.normal(p))
        X, y = model.sample(n, rng)
        return [
            {"H": H, "error": model.error(sdr.sir(X, y, 1, slices=H))} for H in (2, 5)
        ]

    run = partial(study, trial, n=[50, 90], p=[3], reps=6, rng=1)
    with parallel_config(backend="sequential"):
        one = run()
    two = run(**backend)
    assert list(one) == ["n", "p", "rep", "H", "error"]
    assert one["error"].nunique() == len(one) == 24
    pd.testing.assert_frame_equal(one, two, rtol=0, atol=1e-10)


def test_a_larger_study_extends_a_smaller_one_and_seeds_differ():
    small, large = (
        study(mean_error, n=[9], reps=3, rng=0),
        study(mean_error, n=[4, 9], reps=5, rng=0),
    )
    np.testing.assert_array_equal(small["error"], large.query("n == 9")["error"][:3])
    assert not set(small["error"]) & set(
        study(mean_error, n=[9], reps=3, rng=1)["error"]
    )


@pytest.mark.parametrize("wanted", [True, False])
@pytest.mark.parametrize("disabled", ["", "1"])
def test_a_slow_study_shows_progress_if_wanted(wanted, disabled, monkeypatch, capsys):
    monkeypatch.setenv("TQDM_DISABLE", disabled)
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert len(study(mean_error, n=[2], reps=3, progress=wanted)) == 3
    assert ("1/3" in capsys.readouterr().err) == (wanted and not disabled)


@pytest.mark.parametrize(
    ("trial", "n", "message"),
    [
        (mean_error, 5, r"list of values for n"),
        (lambda rng, n: 1.0, [5], "dictionary"),
        (lambda rng, n: {"n": 1}, [5], "already has 'n'"),
    ],
)
def test_mistakes(trial, n, message):
    with pytest.raises(ValueError, match=message):
        study(trial, n=n, reps=2)


def test_summarise_hides_no_failed_trial():
    table = pd.DataFrame({"method": list("bbaaa"), "error": [1, 3, 1, 2, np.nan]})
    np.testing.assert_allclose(
        summarise(table, "error", "method"), [[2, 1], [np.nan, np.nan]]
    )


def test_slope_and_its_standard_error():
    fits = [
        slope(study(mean_error, n=[4, 8, 32], reps=100, rng=k), "n", "error")
        for k in range(80)
    ]
    slopes, errors = np.transpose(fits)
    assert slopes.mean() == pytest.approx(-1, abs=0.03)
    assert errors.mean() == pytest.approx(slopes.std(), rel=0.25)


def test_summaries_name_the_column_at_fault():
    table = study(
        lambda rng, n, p: {"error": rng.random(), "time": rng.random()},
        n=[4, 8],
        p=[1, 2],
        reps=3,
        rng=0,
    )
    with pytest.raises(ValueError, match="differ in 'p'"):
        summarise(table, "error", "n")
    with pytest.raises(ValueError, match="differ in 'p'"):
        slope(table, "n", "error")
    with pytest.raises(ValueError, match="no column 'risk'"):
        summarise(table, "risk", ["n", "p"])
    with pytest.raises(ValueError, match="two values of 'n'"):
        slope(table[(table.n == 4) & (table.p == 1)], "n", "error")

import itertools

import numpy as np
import pandas as pd
import pytest

import sdrteach as sdr
from sdrteach.core.data import check_data
from sdrteach.core.units import find_units

rng = np.random.default_rng(0)
NORMAL = rng.normal(size=(200, 6))
TWICE, NOISE = np.r_[NORMAL, NORMAL], rng.normal(size=2_000)
SCALE = np.round(rng.normal(size=(1_000, 1)) + 0.4 * rng.normal(size=(1_000, 8)))
SPARSE = rng.lognormal(size=(500, 6)) * (
    rng.random((500, 6)) < 0.4 * (rng.random((500, 1)) < 0.6)
)
COUNTS = rng.poisson(rng.lognormal(1.5, 1, (1_000, 1)), (1_000, 5))
AGES = rng.integers(20, 70, size=400)
ABALONE, RINGS = sdr.datasets.abalone()


def grid(levels, factors, replicates):
    X = np.array([*itertools.product(range(levels), repeat=factors)] * replicates)
    return X, NOISE[: len(X)]


SEPARATE = {
    "normal": (NORMAL[:, 1:], NORMAL[:, 0]),
    "all 0/1": (NORMAL[:, 1:] > 0, NORMAL[:, 0] > 0),
    "correlated ratings": (SCALE[:, 1:], SCALE[:, 0]),
    "coarse grid": grid(3, 4, 3),
    "fine grid": grid(25, 2, 3),
    "shared zeros": (SPARSE[:, 1:], SPARSE[:, 0]),
    "correlated counts": (COUNTS[:, 1:], COUNTS[:, 0]),
    "a column and its square": (np.c_[AGES, AGES**2], NOISE[:400]),
    "abalone": (ABALONE.drop(columns="sex"), RINGS),
}
PAIRED = {
    "entered twice": (TWICE[:, 1:], TWICE[:, 0]),
    "and rounded": (TWICE[:, 1:].round(1), TWICE[:, 0].round(1)),
    "and in classes": (TWICE[:, 1:], TWICE[:, 0] > 0),
    "and 0/1": (TWICE[:, 1:] > 0, TWICE[:, 0]),
    "and one column": (TWICE[:, 1], TWICE[:, 0]),
    "measured twice": (TWICE, NOISE[:400]),
    "at two times": (np.c_[TWICE, NOISE[400:800]], NOISE[:400]),
}


@pytest.mark.parametrize("name", SEPARATE)
def test_rows_that_agree_by_chance_stay_separate(name):
    data = check_data(*SEPARATE[name])
    assert find_units(data, None).count == data.n


@pytest.mark.parametrize("name", PAIRED)
def test_pairs_are_found(name):
    units = find_units(check_data(*PAIRED[name]), None)
    assert units.count == 200
    np.testing.assert_array_equal(units.labels[:200], units.labels[200:])


def test_the_mixes_of_concrete_whatever_the_order():
    X, y = sdr.datasets.concrete()
    mix = X.groupby([*X.columns.drop("age")]).ngroup().to_numpy()
    for rows in np.arange(len(X)), rng.permutation(len(X)):
        units = find_units(check_data(X.iloc[rows, ::-1], y.iloc[rows]), None)
        np.testing.assert_array_equal(
            pd.factorize(units.labels)[0], pd.factorize(mix[rows])[0]
        )
    assert (
        "1,030 rows in 427 independent units: rows that agree apart from 'age'"
        in str(units)
    )


def test_groups_override_what_would_be_found():
    X, y = PAIRED["entered twice"]
    assert sdr.rank_test(X, y, 0).units == sdr.reduce(X, y).units == 200
    assert sdr.rank_test(X, y, 0, groups=range(400)).units == 400


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (range(199), "200 rows against 199"),
        (np.arange(200) % 3, "3 labels, and at least 10"),
        ([None, *range(199)], "groups has missing values"),
        (pd.Series(range(200), range(1, 201)), "different pandas indexes"),
        (NORMAL, "groups must be a single column"),
    ],
)
def test_impossible_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        sdr.reduce(pd.DataFrame(NORMAL[:, 1:]), NORMAL[:, 0], groups=groups)

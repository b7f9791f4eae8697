import numpy as np
import pandas as pd
import pytest

import sdrteach as sdr
from sdrteach.teaching import models

both = pytest.mark.parametrize("statistic", ["covariance", "bumps"])


@pytest.fixture
def data():
    X, y = models.linear(models.normal(3, 0.5)).sample(200, 0)
    return pd.DataFrame(X, columns=["a", "b", "c"]), y


@pytest.mark.parametrize(
    "model",
    [models.linear(models.normal(6, 0.7)), models.symmetric(models.curved(3), 0.2)],
    ids=["correlated", "curved"],
)
@both
def test_level(model, statistic):
    pvalues = [
        sdr.direction_test(
            *model.sample(150, s),
            np.eye(model.p)[1],
            statistic=statistic,
            draws=99,
            rng=s,
        ).pvalue
        for s in range(150)
    ]
    assert np.mean(np.array(pvalues) <= 0.05) <= 0.1


@pytest.mark.parametrize("effect", ["linear", "symmetric", "binary", "alone"])
@both
def test_power(effect, data, statistic):
    X, y = data
    if effect == "binary":
        X["b"] = X["b"] > 0
    y = y + X["b"] ** (2 if effect == "symmetric" else 1)
    X = X[["b"]] if effect == "alone" else X
    assert sdr.direction_test(X, y, "b", statistic=statistic, rng=0).pvalue <= 0.01


def test_a_wild_response_hides_no_effect(data):
    X, y = data
    y = np.r_[9999, (y + X["b"])[1:]]
    assert sdr.direction_test(X, y, "b", rng=0).pvalue == 0.001


def test_the_direction_is_a_move_in_the_units_of_x(data):
    X, y = data
    X["a"] = X["a"] - 100 * X["b"]  # y now depends on a + 100 b
    assert sdr.direction_test(X, y, [100, 1, 0], rng=0).pvalue == 0.001
    assert sdr.direction_test(X, y, [-100, 1, 0], rng=0).pvalue > 0.01


@both
def test_order_units_and_names(data, statistic):
    X, y = data
    gamma, units = pd.Series({"a": 0, "b": 1, "c": 2}), [1e-7, 1e9, 1]
    test = sdr.direction_test(X, y, gamma, statistic=statistic, rng=1)
    changed = (X * units + [0, 0, 1e3]).iloc[::-1, ::-1]
    other = sdr.direction_test(
        changed, 7 + 3 * y[::-1], gamma * units, statistic=statistic, rng=1
    )
    assert other.statistic == pytest.approx(test.statistic)
    np.testing.assert_allclose(other.null_draws, test.null_draws, rtol=1e-6)
    assert "column 'b', the others held fixed" in repr(sdr.direction_test(X, y, "b"))


@pytest.mark.parametrize(
    "direction",
    [
        "d",
        1.5,
        [0, 0, 0],
        [1, 0],
        [1, np.nan, 0],
        ["a", "b", "c"],
        pd.Series([1, 0, 0]),
    ],
)
def test_impossible_direction(direction, data):
    with pytest.raises(ValueError, match=r"direction must|no column 'd'"):
        sdr.direction_test(*data, direction)


def test_residuals_that_are_all_zero(data):
    X, _ = data
    with pytest.raises(ValueError, match="residuals are all zero"):
        sdr.direction_test(X, X["a"], "b", statistic="bumps")
    assert sdr.direction_test(X, X["a"], "b").pvalue == 1


@pytest.mark.parametrize(
    ("columns", "label"),
    [(None, 1), ([7, 3], 3), ([("a", 1), ("a", 2)], ("a", 2)), (["a", "b"], 1)],
)
def test_a_column_may_be_given_by_any_label_or_by_position(columns, label):
    x = np.random.default_rng(0).normal(size=(80, 2))
    table, y = (
        x if columns is None else pd.DataFrame(x, columns=columns),
        np.sin(x[:, 0]),
    )
    by_label, by_vector = (
        sdr.direction_test(table, y, d, draws=9, rng=0) for d in (label, [0, 1])
    )
    assert by_label.statistic == by_vector.statistic

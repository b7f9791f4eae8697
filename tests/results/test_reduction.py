import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import sdrteach as sdr

X, y = sdr.datasets.concrete()
fit = sdr.sir(X, y, dim=2, slices=10)


@pytest.mark.parametrize("show", [repr, sdr.Reduction._repr_html_])
def test_display_has_eigenvalues_and_loadings_by_name(show):
    for text in [
        "strength",
        *X,
        f"{fit.eigenvalues[0]:.3g}",
        f"{fit.loadings.iloc[3, 0]:.3f}",
    ]:
        assert text in show(fit)


def test_transform_takes_one_row_in_any_form():
    expected = ((X.iloc[3] - X.mean()).to_numpy() @ fit.directions)[None]
    for row in (X.iloc[[3]], X.iloc[3], X.iloc[3][::-1], X.iloc[3].tolist()):
        np.testing.assert_allclose(fit.transform(row), expected)
    assert fit.transform(X[:0]).shape == (0, 2)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (X.assign(age=np.nan), "missing values in column 'age'"),
        (X.assign(age="old"), "text.*'age'"),
        (X.to_numpy()[:, :3], "3 columns. Pass the 8"),
    ],
)
def test_transform_refuses_bad_rows(bad, message):
    with pytest.raises(ValueError, match=message):
        fit.transform(bad)


def test_plot_has_a_panel_for_each_direction():
    for k, ax in enumerate(fit.plot()):
        expected = np.c_[fit.transform(X)[:, k], y]
        np.testing.assert_allclose(ax.collections[0].get_offsets(), expected)
    assert k == 1
    assert sdr.sir(X, y, 1).plot().get_ylabel() == "strength"


def test_plot_takes_and_returns_axes():
    _, axes = plt.subplots(1, 3)
    assert fit.plot(axes[0]) is axes[0]
    np.testing.assert_allclose(axes[0].collections[0].get_offsets(), fit.transform(X))
    np.testing.assert_allclose(axes[0].collections[0].get_array(), y)
    with pytest.raises(ValueError, match="one Axes or 2"):
        fit.plot(axes)


def test_a_plot_of_many_rows_says_that_it_is_a_sample():
    large = np.random.default_rng(0).normal(size=(20_000, 2))
    ax = sdr.sir(large, large[:, 0], 1).plot()
    assert ax.get_title(loc="left") == "5,000 of 20,000 rows"
    assert np.corrcoef(ax.collections[0].get_offsets().T)[0, 1] > 0.999


@pytest.mark.parametrize("dim", [1, 2])
def test_names_and_labels_stay_text(dim):
    labels = [
        r"$\nosuch$",
        "_low",
        "<b>",
    ]  # Matplotlib would fail on one and hide another
    classes = pd.qcut(y, 3, labels=labels).rename(r"<i>$\oops$")
    named = sdr.sir(X.rename(columns={"age": "<script>"}), classes, dim)
    html = named._repr_html_()
    assert "&lt;script&gt;" in html and "&lt;i&gt;" in html and "mathjax_ignore" in html
    ax = named.plot()
    ax.figure.canvas.draw()
    texts = ax.get_yticklabels() if dim == 1 else ax.get_legend().get_texts()
    assert [text.get_text() for text in texts] == labels


def test_a_labelled_row_is_one_row_after_a_fit_to_one_column():
    X, y = sdr.datasets.concrete()
    fit = sdr.sir(X[["age"]], y, 1)
    assert np.array_equal(fit.transform(X.iloc[0]), fit.transform(X)[:1])
    assert np.array_equal(fit.transform(X["age"]), fit.transform(X))


def test_ragged_rows_are_refused():
    ragged = [[1, 2], [3], [4, 5]]
    with pytest.raises(ValueError, match="rows differ in length"):
        sdr.sir(ragged, [1, 2, 3], 1)
    with pytest.raises(ValueError, match="rows differ in length"):
        sdr.sir(*sdr.datasets.concrete(), 1).transform(ragged)

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from statsmodels.regression.dimred import SlicedInverseReg

import sdrteach as sdr
from sdrteach.teaching import models
from tests import reference


@pytest.mark.parametrize("name", reference.TABLES)
def test_matches_r(name):
    X, _, slices, results = reference.load(name)
    dim = min(X.shape[1], len(slices.categories) - 1)
    reference.assert_matches(sdr.sir(X, slices, dim), results["sir"])


def test_matches_statsmodels_with_its_own_slicing():
    X, y = models.rational(models.normal(6, 0.5)).sample(400, 0)
    theirs, ours = SlicedInverseReg(y, X).fit(slice_n=50), sdr.sir(X, y, 2, slices=8)
    np.testing.assert_allclose(ours.eigenvalues, theirs.eigs, atol=1e-12)
    assert sdr.distance(ours.directions, theirs.params[:, :2]) < 1e-10


def test_is_discriminant_analysis_on_classes():
    X, y = sdr.datasets.wine()
    theirs = LinearDiscriminantAnalysis().fit(X, y).scalings_
    assert sdr.distance(sdr.sir(X, y, 2).directions, theirs) < 1e-9


@pytest.mark.parametrize("seed", range(5))
def test_follows_linear_maps_of_x_and_ignores_increasing_maps_of_y(seed):
    X, y = models.rational(models.normal(5)).sample(300, seed)
    A = np.random.default_rng(seed).normal(size=(5, 5))
    moved = sdr.sir(X @ A, np.exp(y), 2)
    assert sdr.distance(A @ moved.directions, sdr.sir(X, y, 2).directions) < 1e-8


def test_refuses_to_choose_when_the_slice_means_are_all_equal():
    X = np.mgrid[-3:4, -3:4].reshape(2, -1).T
    with pytest.raises(ValueError, match="eigenvalues 1 and 2 are equal"):
        sdr.sir(X, X[:, 0] ** 2, 1)


@pytest.mark.parametrize("method", [sdr.sir, sdr.tf1])
def test_few_rows_to_a_column_still_get_several_slices(method):
    """Two slices give an error of 0.79."""
    samples = np.random.default_rng(0).normal(size=(20, 150, 51))
    fits = [method(x[:, 1:], x[:, 1] + x[:, 0] / 2, 1) for x in samples]
    assert np.mean([sdr.distance(fit.directions, np.eye(50)[0]) for fit in fits]) < 0.66

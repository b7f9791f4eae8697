"""r_mave.npz holds four samples of three models, and the errors of R's MAVE 1.3.11 on them."""

from pathlib import Path

import numpy as np
import pytest

import sdrteach as sdr
from sdrteach.smoothing import mave_basis
from sdrteach.teaching import models

METHODS = [sdr.ade, sdr.opg, sdr.mave]


@pytest.mark.parametrize("method", [sdr.opg, sdr.mave])
def test_as_accurate_as_r(method):
    with np.load(Path(__file__).with_name("r_mave.npz")) as stored:
        ratios = [
            sdr.distance(method(X, y, B.shape[1]).directions, B) / error
            for model in "abc"
            for B in [stored[f"{model}_B"]]
            for X, y, error in zip(
                *(stored[f"{model}_{part}"] for part in ("X", "y", method.__name__)),
                strict=True,
            )
        ]
    assert np.mean(ratios) < 1.05


@pytest.mark.parametrize("method", METHODS)
def test_a_plane_is_found_exactly(method):
    X = np.random.default_rng(0).lognormal(size=(80, 3))
    X[:, 2] = X[:, 2] > 1
    y = X @ [1, -2, 30]
    assert sdr.distance(method(X, y, 1).directions, [1, -2, 30]) < 1e-7
    assert sdr.distance(method(X, y, 3).directions[:, 0], [1, -2, 30]) < 1e-7
    with pytest.raises(ValueError, match="more directions than"):
        method(X, y, 2)


@pytest.mark.parametrize("method", [*METHODS, sdr.sp])
def test_curved_design_with_fewer_anchors_than_rows(method):
    model = models.symmetric(models.curved(4), shift=-0.5)
    X, y = model.sample(1_500, 1)
    fit = method(X, y, 1)
    assert model.error(fit) < 0.1 and model.error(sdr.sir(X, y, 1)) > 0.5
    changed = X[:, ::-1] * [1e-7, 1e9, 1, 3] + [0, 0, 1e3, 0]
    other = method(changed[::-1], 5 - y[::-1], 1)
    np.testing.assert_allclose(other.transform(changed), fit.transform(X), atol=1e-6)


def test_refining_helps_and_an_average_misses_a_symmetric_link():
    model = models.symmetric(models.normal(8))
    samples = [model.sample(200, seed) for seed in range(10)]
    refined, plain, average = (
        np.mean([model.error(method(X, y, 1, refine=refine)) for X, y in samples])
        for method, refine in [(sdr.opg, True), (sdr.opg, False), (sdr.ade, False)]
    )
    assert refined < 0.75 * plain and average > 3 * plain


def test_ade_refuses_an_average_of_zero():
    X = np.random.default_rng(2).normal(size=(50, 3))
    X = np.r_[X, -X]
    with pytest.raises(ValueError, match="average to zero"):
        sdr.ade(X, X[:, 0] ** 2, 1)


def test_the_basis_of_mave_is_least_squares():
    rng = np.random.default_rng(3)
    D, y, c, w = (rng.random(size) for size in [(6, 9, 4), (6, 9), (6, 2), 6])
    design = np.einsum("j,jik,jl->jikl", np.sqrt(w), D, c).reshape(54, 8)
    B = np.linalg.lstsq(design, (np.sqrt(w)[:, None] * y).ravel())[0].reshape(4, 2)
    ZY = D.mT @ y[:, :, None]
    np.testing.assert_allclose(mave_basis(D.mT @ D, ZY, c, w), B, atol=1e-8)


def test_too_many_columns():
    X = np.random.default_rng(4).normal(size=(200, 101))
    with pytest.raises(ValueError, match=r"at most 100\b.*sir"):
        sdr.mave(X, X[:, 0], 1)

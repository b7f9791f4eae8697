import itertools
import tracemalloc

import numpy as np
import pytest

from sdrteach.core.predictors import Predictors
from sdrteach.core.whitening import whiten
from sdrteach.smoothing import local
from sdrteach.smoothing.anchors import choose_anchors
from sdrteach.smoothing.engine import kernel_sums
from sdrteach.smoothing.kernels import gaussian


def test_sums_across_tiles():
    rng = np.random.default_rng(0)
    U, V, own = (
        rng.normal(size=(900, 2)),
        rng.normal(size=(900, 3)),
        rng.permutation(900)[:300],
    )
    K = np.exp(-((U - U[own, None]) ** 2).sum(axis=2) / 2)
    K[np.arange(300), own] = 0
    sums = kernel_sums(
        gaussian, U, U[own], lambda rows: V[rows], leave_out=own, squares=True
    )
    np.testing.assert_allclose(sums, np.c_[K @ V, (K**2).sum(axis=1)], atol=1e-10)


@pytest.mark.parametrize("leave_out", [None, np.arange(150)])
def test_local_linear_is_weighted_least_squares(leave_out, monkeypatch):
    monkeypatch.setattr(local, "HELD", 1)
    rng = np.random.default_rng(1)
    Z, Y, A, t, prior = (
        rng.normal(size=size)
        for size in [(500, 3), (500, 2), (3, 2), (150, 3), (150, 3, 2)]
    )
    fit = local.local_linear(Z, Y, A, t, prior=prior, leave_out=leave_out)
    for j in range(0, 150, 7):
        w = np.exp(-(((Z - t[j]) @ A) ** 2).sum(axis=1) / 2)
        w[j] *= leave_out is None
        root = np.sqrt(np.r_[w, [0.1] * 3])[:, None]
        D = np.r_[np.c_[np.ones(500), Z - t[j]], np.eye(4)[1:]]
        plane = np.linalg.lstsq(root * D, root * np.r_[Y, prior[j]])[0]
        np.testing.assert_allclose(
            np.r_[fit.values[[j]], fit.gradients[j]], plane, atol=1e-9
        )
        assert fit.mass[j] == pytest.approx(w.sum())


def test_a_remote_anchor_keeps_the_prior():
    Z = np.random.default_rng(2).normal(size=(50, 2))
    fit = local.local_linear(Z, Z, np.eye(2), np.full((1, 2), 1e3), prior=0.5)
    np.testing.assert_allclose(fit.gradients, 0.5)


def test_memory_is_less_than_the_data():
    Z = np.random.default_rng(3).normal(size=(100_000, 10))
    tracemalloc.start()
    local.local_linear(Z, Z[:, :4], np.eye(10)[:, :2], Z[:200])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < Z.nbytes


def shares_by_point(X, y, names):
    Z = whiten(Predictors(X))(Predictors(X))
    rows, shares = choose_anchors(Z, ((y - y.mean()) / y.std())[:, None], 100)
    return dict(zip(map(tuple, names[rows]), shares, strict=True))


@pytest.mark.parametrize("design", ["normal", "counts", "factorial", "few points"])
def test_anchors_ignore_order_and_coordinates(design):
    rng = np.random.default_rng(4)
    X = {
        "normal": rng.normal(size=(3_000, 4)),
        "counts": rng.poisson(1.5, (3_000, 4)),
        "factorial": np.array(list(itertools.product([0, 1], repeat=10))),
        "few points": rng.integers(2, size=(3_000, 4)),
    }[design]
    (n, p), y = X.shape, X[:, 0] + rng.normal(size=len(X))
    order, mix = rng.permutation(n), rng.normal(size=(p, p))
    shares = shares_by_point(X, y, X)
    assert shares == pytest.approx(
        shares_by_point(X[order] @ mix + 50, -y[order], X[order])
    )
    assert len(shares) == (16 if design == "few points" else 100)
    mean = np.average(list(shares), axis=0, weights=list(shares.values()))
    assert (abs(mean - X.mean(axis=0)) < 0.4 * X.std(axis=0)).all()

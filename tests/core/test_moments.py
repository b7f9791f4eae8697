import numpy as np
import pandas as pd
import pytest

from sdrteach.core.data import check_data
from sdrteach.core.moments import (
    function_means,
    function_spreads,
    slice_moments,
    slice_spreads,
)
from sdrteach.core.slices import slice_response


@pytest.mark.parametrize("slices", [7, 50])
@pytest.mark.parametrize("kind", [None, "float32", "Int64", "object"])
def test_many_blocks_of_sorted_data_far_from_zero(slices, kind):
    rng = np.random.default_rng(0)
    near = np.round(100 * rng.normal(size=(45_001, 5)) @ (np.eye(5) + 0.3))
    near = near[near[:, 0].argsort()]
    X = near + 1e7 if kind is None else pd.DataFrame(near + 1e7).astype(kind)
    data = check_data(X, near[:, 1] + rng.normal(size=len(near)))
    cut = slice_response(data, slices)
    moments = slice_moments(data, cut)

    W = moments.whitening.W
    np.testing.assert_allclose(
        W.T @ np.cov(near.T, bias=True) @ W, np.eye(5), atol=1e-11
    )
    Z = pd.DataFrame((near - near.mean(axis=0)) @ W)
    np.testing.assert_allclose(moments.m, Z.groupby(cut.labels).mean(), atol=1e-11)
    np.testing.assert_allclose(moments.whitening(data.X), Z, atol=1e-9)

    Z = Z.to_numpy()
    groups = [Z[cut.labels == h] for h in range(len(cut))]
    V = [np.cov(rows.T, bias=True) for rows in groups]
    np.testing.assert_allclose(slice_spreads(data, cut).V, V, atol=1e-9)
    psi = rng.random((len(Z), 2))
    whitening, C = function_means(data, psi)
    np.testing.assert_allclose(C, Z.T @ psi / len(Z), atol=1e-9)
    np.testing.assert_allclose(
        function_spreads(data, whitening, psi),
        np.einsum("ik,ia,ib->kab", psi, Z, Z) / len(Z),
        atol=1e-9,
    )


@pytest.mark.parametrize("kind", ["float64", "Float64", "object"])
def test_a_missing_value_in_the_last_block_is_named(kind):
    X = pd.DataFrame(
        np.random.default_rng(0).normal(size=(60_000, 2)), columns=["a", "b"]
    )
    X = X.astype(kind)
    X.iloc[-1, 1] = None
    data = check_data(X, np.arange(len(X)))
    with pytest.raises(ValueError, match="missing values in column 'b'"):
        slice_moments(data, slice_response(data, 5))

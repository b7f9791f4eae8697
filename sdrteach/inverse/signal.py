"""Telling the signal from the noise, among the coordinates and among the eigenvectors."""

import numpy as np

from ..core.options import check_choice
from ..core.slices import Slices
from ..core.subspace import TIE, eigen, tied
from ..core.types import Array

FLOOR = 1e-9  # keeps a variance that is exactly zero from giving an infinite weight
BINS = 5  # of a score, crossed with the slices: few, so that a small sample fills each cell


def squared_QZ(Z: Array, eta: Array) -> Array:
    """Return the squared length of QZ for each row, or ones if eta leaves nothing outside."""
    if eta.shape[1] == len(eta):
        return np.ones(len(Z))
    U = Z @ eta
    return np.einsum("ij,ij->i", Z, Z) - np.einsum("ij,ij->i", U, U) + FLOOR


def noise_levels(M: Array, eta: Array) -> Array:
    r"""Return :math:`\lambda_k = \operatorname{tr}(Q M_k) / (p - d)` for each matrix ``M[k]``."""
    p, d = eta.shape
    Q = np.eye(p) - eta @ eta.T
    return (Q * M).sum(axis=(1, 2)) / (p - d)  # tr(QM) adds up the entrywise products


def dependence(u: Array, labels: Array) -> float:
    """Return Pearson's statistic, over n, for the table that crosses slice labels with bins of u.

    The bins hold equal counts. They are cut inwards from both ends, so that the sign of u does
    not matter, and values that are equal up to rounding stay together.
    """
    ordered = np.sort(u)
    counts = np.arange(1, BINS // 2 + 1) * len(u) // BINS
    cuts = np.concatenate([ordered[counts] - FLOOR, ordered[::-1][counts] + FLOOR])
    bins = (u > cuts[:, None]).sum(axis=0, dtype=np.uint8)
    cells = labels.astype(np.intp) * BINS + bins
    table = np.bincount(cells, minlength=(int(labels.max()) + 1) * BINS).reshape(
        -1, BINS
    )
    margins = np.maximum(table.sum(axis=1)[:, None] * table.sum(axis=0), 1)
    return float((table**2 / margins).sum() - 1)


def signal_first(
    M: Array,
    dim: int,
    Z: Array,
    slices: Slices,
    select: str,
    guide: Array | None,
) -> tuple[Array, Array]:
    """Return all eigenvalues of M, most important first, and the first ``dim`` eigenvectors.

    They are ranked by the ``"dependence"`` of the response on their scores, or by the distance of
    their ``"eigenvalue"`` from the median one. That distance also settles equal dependences.

    A single noise direction has no equal eigenvalue to keep it company, and may depend on the
    response through the length of Z. So if dim = p - 1 and an earlier basis is given as ``guide``,
    the eigenvector furthest from that basis comes last.
    """
    check_choice("select", select, ["dependence", "eigenvalue"])
    values, vectors = eigen(M)
    scale = abs(values).max() or 1
    keys = [abs(values) / scale, abs(values - np.median(values)) / scale]
    if select == "dependence":
        keys.append([dependence(u, slices.labels) for u in vectors.T @ Z.T])
        if guide is not None and dim == len(M) - 1:
            nearness = np.linalg.norm(guide.T @ vectors, axis=0)
            keys.append(nearness > nearness.min())
    order = np.lexsort(-np.round(keys, 10))
    values = values[order]
    if (abs(values[:dim, None] - values[dim:]) <= TIE * max(scale, 1)).any():
        raise tied(dim, "of the signal and of the noise are equal")
    return values, vectors[:, order[:dim]]

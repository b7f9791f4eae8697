"""The rank tests on first moments: three statistics, by the bootstrap or by a limit law."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...core.draws import batch_for
from ...core.types import Array, Seed
from ...results import TestResult
from ..bootstrap import constrained_bootstrap
from ..chi_square import Law, weighted_chi2
from .matrix import SlicedMatrix
from .multipliers import Multipliers
from .statistics import (
    discrepancy,
    singular,
    trailing,
    truncate,
    wald,
    weighted_truncate,
    whole,
)


def elliptical_weights(pi: Array, S: Array, Psi: Array, U0: Array, V0: Array) -> Array:
    r"""Return the eigenvalues of :math:`V_0^\top \Delta V_0`, each repeated p - d times.

    They are the weights of Theorem 1.13 of Portier (2013). :math:`\Delta` is the mean of
    :math:`\lVert QZ \rVert^2 \Psi \Psi^\top / (p - d)`, and ``U0`` has p - d columns.
    """
    p_less_d = U0.shape[1]
    QZ_squared = np.linalg.trace(U0.T @ S @ U0)  # its mean in each slice
    Delta = (pi * QZ_squared / p_less_d * Psi.T) @ Psi
    return np.linalg.eigvalsh(V0.T @ Delta @ V0).repeat(p_less_d)


def singular_bootstrap(
    multipliers: Multipliers, m: int, draws: int, rng: Seed
) -> TestResult:
    """Bootstrap Lambda_1, which is not studentised."""
    matrix = multipliers.matrix
    return constrained_bootstrap(
        matrix.C,
        partial(truncate, m=m),
        multipliers.normal_errors,
        distance=partial(singular, m=m),
        n=matrix.n,
        batch=batch_for(matrix.C.size),
        draws=draws,
        rng=rng,
    )


def studentised_bootstrap(
    multipliers: Multipliers, m: int, statistic: str, draws: int, rng: Seed
) -> TestResult:
    """Bootstrap Lambda_2 or Lambda_3. Each draw estimates Gamma afresh, as the data did."""
    matrix = multipliers.matrix

    def project(C: Array, Gamma: Array) -> Array:
        if statistic == "wald":
            return truncate(C, m)
        return weighted_truncate(C, np.linalg.inv(Gamma), m)

    return constrained_bootstrap(
        matrix.C,
        project,
        multipliers.studentised_errors,
        covariance=matrix.invertible_Gamma,
        distance=_studentised(statistic, m),
        n=matrix.n,
        batch=multipliers.batch(
            max(matrix.C.size**2, (matrix.K + 1) * (matrix.p + 1) ** 2), matrix.C.size
        ),
        draws=draws,
        rng=rng,
    )


def limit_test(
    matrix: SlicedMatrix, m: int, statistic: str, calibration: str
) -> TestResult:
    """Compare a statistic with its limit law, or an approximation to it."""
    C, n = matrix.C, matrix.n
    if statistic == "singular":
        value = n * float(singular(C, m))
    else:
        value = n * float(_studentised(statistic, m)(C, matrix.invertible_Gamma))
    if calibration == "chi2":
        scale = matrix.design_effect(m) if statistic == "singular" else 1
        law = Law(((matrix.p - m) * (matrix.K - m),), scale)
    else:
        if calibration == "weighted":
            U, _, Vt = np.linalg.svd(C)
            omega = elliptical_weights(
                matrix.pi, matrix.S, matrix.Psi, U[:, m:], Vt[m:].T
            )
            omega, calibration = omega * matrix.design_effect(m), "wood"
        else:
            omega = np.linalg.eigvalsh(trailing(C, matrix.Gamma, m)[1])
        # The floor is for data with no noise at all, whose statistic is 0 up to rounding.
        law = weighted_chi2(np.maximum(omega, 1e-12 * (C**2).sum()), calibration)
    return TestResult("", "", value, float(law.sf(value)), null_law=law)


def _studentised(statistic: str, m: int) -> Callable[[Array, Array], Array]:
    return partial(
        whole if m == 0 else wald if statistic == "wald" else discrepancy, m=m
    )

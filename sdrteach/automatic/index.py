"""Turning a subspace until a working law, smooth in the scores, fits the response best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.subspace import complement, eigen
from ..core.types import Array
from .surfaces import Surfaces
from .working_laws import WorkingLaw

LONGEST_TURN = 0.4  # of one step, in radians: further, the linear approximation fails
MAX_PARAMETER = 15  # no log-scale or log-odds needs more
# A row that is fitted by itself alone would get an infinite left-out error.
MAX_LEVERAGE = 0.95


@dataclass(frozen=True)
class Curve:
    """One parameter as a function of the scores: a weighted ridge regression on features.

    ``inverse`` is that of the matrix of its equations, and ``r`` holds its residuals.
    """

    c: Array
    inverse: Array
    w: Array
    r: Array


def smoothing_step(F: Array, theta: Array, s: Array, w: Array, penalty: Array) -> Curve:
    """Regress ``theta + s / w`` on the features F, with the weights w and a ridge penalty."""
    target, weighted = theta + s / w, F.T * w
    inverse = np.linalg.inv(weighted @ F + np.diag(penalty))
    c = inverse @ (weighted @ target)
    return Curve(c, inverse, w, r=target - F @ c)


def turning_terms(
    V: Array, gradients: Array, F: Array, curve: Curve
) -> tuple[Array, Array, Array]:
    """Return one parameter's terms in the left and right sides of the equations, and centred J.

    Row i of J lists the products of the coordinates V_i of QZ_i with the parameter's gradient.
    """
    J = np.einsum("ij,ik->ijk", V, gradients).reshape(len(V), -1)
    wJ = curve.w[:, None] * J
    J_centred = J - F @ (curve.inverse @ (F.T @ wJ))
    return wJ.T @ J_centred, wJ.T @ curve.r, J_centred


def turning_step(eta: Array, across: Array, left: Array, right: Array) -> Array:
    """Solve the equations for a turn A towards the basis ``across``, and return the new eta."""
    A = np.linalg.solve(left, right).reshape(across.shape[1], eta.shape[1])
    A /= max(1, np.linalg.norm(A) / LONGEST_TURN)
    L, _, R = np.linalg.svd(eta + across @ A, full_matrices=False)
    return L @ R  # the nearest orthonormal basis


@dataclass(frozen=True)
class IndexFit:
    """A working law whose parameters ``theta`` are smooth functions of the scores ``Z @ eta``.

    Attributes
    ----------
    unseen
        The parameters that each row would have been given had it been left out of the fit, to
        first order.
    strength
        The d x d outer product of the parameters' gradients, weighted by their information.
    """

    eta: Array
    law: WorkingLaw
    surfaces: Surfaces
    coefficients: Array
    theta: Array
    unseen: Array
    strength: Array

    @property
    def merit(self) -> float:
        """The leave-one-out log-likelihood."""
        return float(self.law.log_density(self.unseen).sum())

    @property
    def ordered(self) -> Array:
        """The basis, turned within its span so that the most informative direction comes first."""
        return self.eta @ eigen(self.strength)[1]

    def log_density(self, Z: Array, law: WorkingLaw) -> Array:
        """Score new rows and their responses. Parameters stay in the range that the fit saw."""
        theta = self.surfaces.features(Z @ self.eta) @ self.coefficients.T
        theta = theta.clip(self.theta.min(axis=1), self.theta.max(axis=1))
        return law.like(self.law).log_density(theta.T)

    def residuals(self) -> Array:
        """Return each parameter's standardised score, in columns: what is left to explain."""
        scores = (self.law.score(self.unseen, k) for k in range(len(self.theta)))
        return np.column_stack([score / np.sqrt(weight) for score, weight in scores])


def fit_index(Z: Array, law: WorkingLaw, eta: Array, turns: int) -> IndexFit:
    """Alternately smooth each parameter of the law on ``Z @ eta``, and turn ``eta``."""
    curves = _Curves(law, Surfaces(Z @ eta), len(Z))
    # A mild penalty eta' prior eta. It is the same in all directions for normal predictors, and
    # large in one that rests on a few rows, such as a rare dummy, which could fit them at will.
    prior = (Z.T * np.vecdot(Z, Z)) @ Z / len(Z) + np.eye(len(eta))
    curves.smooth(Z @ eta)  # the first fit is too rough to steer by
    for turn in range(turns + 1):
        curves.smooth(Z @ eta)
        across = complement(eta)
        lefts, rights, derivatives = zip(*curves.terms(Z @ across), strict=True)
        left = sum(lefts) + np.kron(across.T @ prior @ across, np.eye(eta.shape[1]))
        right = sum(rights) - (across.T @ prior @ eta).ravel()
        if turn < turns:
            eta = turning_step(eta, across, left, right)
    return curves.result(eta, derivatives, left)


class _Curves:
    """The parameters of a working law, as the smoothing steps improve them."""

    def __init__(self, law: WorkingLaw, surfaces: Surfaces, n: int) -> None:
        self.law, self.surfaces = law, surfaces
        self.penalties = np.repeat(law.penalties[:, None], 3, axis=1)
        self.theta, self.unseen, self.leverage = np.zeros((3, len(law.penalties), n))

    def smooth(self, U: Array) -> None:
        """Take a smoothing step for each parameter in turn, and tune the law's tails."""
        surfaces, theta, unseen = self.surfaces, self.theta, self.unseen
        self.U, self.F, self.curves = U, surfaces.features(U), []
        for k, penalties in enumerate(self.penalties):
            # A row's weight rests on the values that the other parameters would have without it.
            unseen[k] = theta[k]
            s, w = self.law.score(unseen, k)
            curve = smoothing_step(self.F, theta[k], s, w, surfaces.penalty(penalties))
            penalties[:] = surfaces.better_penalties(penalties, curve.c, curve.inverse)
            theta[k] = (self.F @ curve.c).clip(-MAX_PARAMETER, MAX_PARAMETER)
            self.leverage[k] = w * np.vecdot(self.F @ curve.inverse, self.F)
            unseen[k] = _left_out(theta[k], curve.r, self.leverage[k])
            self.curves.append(curve)
        self.law = self.law.tuned(unseen)

    def terms(self, V: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Yield the `turning_terms` of each parameter."""
        self.gradients = [
            self.surfaces.gradients(self.U, self.F, c.c) for c in self.curves
        ]
        for gradients, curve in zip(self.gradients, self.curves, strict=True):
            yield turning_terms(V, gradients, self.F, curve)

    def result(
        self, eta: Array, derivatives: Sequence[Array], information: Array
    ) -> IndexFit:
        """Return the fit. A row that is left out no longer pulls on eta either."""
        inverse, strength = np.linalg.inv(information), np.zeros((eta.shape[1],) * 2)
        for k, (J, curve) in enumerate(zip(derivatives, self.curves, strict=True)):
            leverage = self.leverage[k] + curve.w * np.vecdot(J @ inverse, J)
            self.unseen[k] = _left_out(self.theta[k], curve.r, leverage)
            strength += (self.gradients[k].T * curve.w) @ self.gradients[k]
        c = np.array([curve.c for curve in self.curves])
        return IndexFit(
            eta, self.law, self.surfaces, c, self.theta, self.unseen, strength
        )


def _left_out(fitted: Array, residual: Array, leverage: Array) -> Array:
    """Undo each row's pull on its own fitted value."""
    leverage = np.minimum(leverage, MAX_LEVERAGE)
    return (fitted - leverage / (1 - leverage) * residual).clip(
        -MAX_PARAMETER, MAX_PARAMETER
    )

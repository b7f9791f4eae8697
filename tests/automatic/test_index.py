import numpy as np
import pytest
from scipy import stats

from sdrteach.automatic import fit_index, smoothing_step, turning_terms
from sdrteach.automatic.surfaces import Surfaces
from sdrteach.automatic.working_laws import Student, working_law

rng = np.random.default_rng(0)
U = rng.normal(size=(60, 2))


@pytest.mark.parametrize("classes", [False, True])
def test_scores_are_derivatives_of_the_log_density(classes):
    law = working_law(U, np.arange(60) % 4, classes)
    theta = np.random.default_rng(1).normal(size=(len(law.penalties), 60))
    for k, step in enumerate(1e-6 * np.eye(len(theta))[:, :, None]):
        slope = (law.log_density(theta + step) - law.log_density(theta - step)) / 2e-6
        np.testing.assert_allclose(law.score(theta, k)[0], slope, atol=1e-7)


def test_student_density_and_tails():
    z, theta = U[:, 0], np.array([[0.3], [-0.5]])
    expected = stats.t.logpdf(z, 4, 0.3, np.exp(-0.5))
    np.testing.assert_allclose(Student(z, 0 * z, 4).log_density(theta), expected)
    for df in (1, 4):
        z = 3 * stats.t.rvs(df, size=5_000, random_state=0)
        assert Student(z, 0 * z).tuned(np.log([[1], [2]])).df == df


def test_ties_get_the_moments_of_their_range_of_normal_scores():
    law = working_law(U, np.repeat([0, 1, 5], [30, 20, 10]), False)
    middle = stats.truncnorm(0, stats.norm.ppf(5 / 6))
    assert (law.z[30], law.tie_variance[30]) == pytest.approx(
        (middle.mean(), middle.var()), abs=2e-4
    )


def test_gradients_of_a_surface():
    surfaces = Surfaces(U)
    F = surfaces.features(U)
    c = np.random.default_rng(2).normal(size=F.shape[1])
    slopes = [
        (surfaces.features(U + h) - surfaces.features(U - h)) @ c
        for h in 1e-6 * np.eye(2)
    ]
    np.testing.assert_allclose(
        surfaces.gradients(U, F, c).T, np.array(slopes) / 2e-6, atol=1e-6
    )


def test_smoothing_and_turning_together_are_one_ridge_regression():
    surfaces, s, w = Surfaces(U), np.sin(U[:, 0]), np.exp(U[:, 1])
    F, penalty = surfaces.features(U), surfaces.penalty(np.array([1.0, 2.0, 0.5]))
    V, gradients = np.random.default_rng(3).normal(size=(2, 60, 2))
    left, right, _ = turning_terms(
        V, gradients, F, smoothing_step(F, 0.3, s, w, penalty)
    )

    design = np.c_[F, [np.kron(v, g) for v, g in zip(V, gradients, strict=True)]]
    rows = np.r_[np.sqrt(w)[:, None] * design, np.diag(np.r_[penalty, [0] * 4] ** 0.5)]
    target = np.r_[np.sqrt(w) * (0.3 + s / w), np.zeros(design.shape[1])]
    expected = np.linalg.lstsq(rows, target)[0][-4:]
    np.testing.assert_allclose(np.linalg.solve(left, right), expected, atol=1e-8)


def test_unseen_values_are_close_to_those_of_a_fit_without_the_row():
    y = np.sin(2 * U[:, 0]) + 0.3 * np.random.default_rng(4).normal(size=60)
    law, eta = working_law(U, y, False), np.eye(2)[:, :1]
    fit, refitted = fit_index(U, law, eta, 6), []
    for i in range(60):
        rest = fit_index(U[np.arange(60) != i], law[np.arange(60) != i], eta, 6)
        refitted.append(
            rest.surfaces.features(U[[i]] @ rest.eta)[0] @ rest.coefficients[0]
        )
    gaps = np.median(abs(np.array([fit.unseen[0], fit.theta[0]]) - refitted), axis=1)
    assert gaps[0] < gaps[1] / 2

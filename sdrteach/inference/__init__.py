"""Inference: how many directions, which predictors, and how stable a subspace is."""

from ..results.stability import stability_criteria
from .bootstrap import constrained_bootstrap, constrained_statistics
from .chi_square import adjusted, rescaled, weighted_chi2, wood
from .covariance import covariance_statistic, residuals
from .cramer import cramer_von_mises, white_residuals
from .direction import direction_test
from .hypotheses import dimension_test, predictor_test, subspace_test
from .rank import estimate_rank, rank_test
from .rank.first_order import elliptical_weights
from .rank.matrix import rank_covariance, rank_matrix
from .rank.multipliers import multiplier_error
from .rank.statistics import discrepancy, singular, trailing, truncate, wald
from .stability import loading_margins, stability

__all__ = [
    "adjusted",
    "constrained_bootstrap",
    "constrained_statistics",
    "covariance_statistic",
    "cramer_von_mises",
    "dimension_test",
    "direction_test",
    "discrepancy",
    "elliptical_weights",
    "estimate_rank",
    "loading_margins",
    "multiplier_error",
    "predictor_test",
    "rank_covariance",
    "rank_matrix",
    "rank_test",
    "rescaled",
    "residuals",
    "singular",
    "stability",
    "stability_criteria",
    "subspace_test",
    "trailing",
    "truncate",
    "wald",
    "weighted_chi2",
    "white_residuals",
    "wood",
]

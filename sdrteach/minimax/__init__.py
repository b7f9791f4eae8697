"""Least squares over composite functions, and the choice of the reduced dimension."""

from .adaptive import adaptive_regression, left_out_rule, threshold_rule
from .composite import Composite, FeatureSample, descend, link_coefficients
from .result import AdaptiveFit

__all__ = [
    "AdaptiveFit",
    "Composite",
    "FeatureSample",
    "adaptive_regression",
    "descend",
    "left_out_rule",
    "link_coefficients",
    "threshold_rule",
]

"""Inverse regression: estimators that study the predictors given the response."""

from ..core.moments import first_moments, second_moments
from .cir import cir, cir_matrix, jumps
from .hybrid import hybrid, hybrid_matrix
from .ire import ire, ire_covariance
from .of1 import of1, of1_matrix, of1_noise
from .of2 import of2, of2_terms, of2_weights
from .phd import phd
from .signal import dependence, noise_levels
from .sir import sir, sir_matrix
from .slice_covariances import dr, dr_matrix, save, save_matrix, sir2, sir2_matrix
from .tf1 import tf1, tf1_matrix
from .tf2 import pooled_matrix, tf2

__all__ = [
    "cir",
    "cir_matrix",
    "dependence",
    "dr",
    "dr_matrix",
    "first_moments",
    "hybrid",
    "hybrid_matrix",
    "ire",
    "ire_covariance",
    "jumps",
    "noise_levels",
    "of1",
    "of1_matrix",
    "of1_noise",
    "of2",
    "of2_terms",
    "of2_weights",
    "phd",
    "pooled_matrix",
    "save",
    "save_matrix",
    "second_moments",
    "sir",
    "sir2",
    "sir2_matrix",
    "sir_matrix",
    "tf1",
    "tf1_matrix",
    "tf2",
]

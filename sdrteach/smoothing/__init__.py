"""Methods that smooth over the predictors, and so need no linearity condition."""

from .direction import largest_moment
from .gradients import ade, ade_vector, neighbourhood_shape, opg, opg_matrix
from .integral_sums import leave_one_out, stabilised_weights, weighted_integral
from .integrals import kernel_integral
from .kernels import product_kernel, radial_kernel
from .local import local_linear
from .minimum_variance import mave, mave_basis, mave_slopes
from .semiparametric import adaptive_steps, bump_moments, detrended_moments, sp

__all__ = [
    "adaptive_steps",
    "ade",
    "ade_vector",
    "bump_moments",
    "detrended_moments",
    "kernel_integral",
    "largest_moment",
    "leave_one_out",
    "local_linear",
    "mave",
    "mave_basis",
    "mave_slopes",
    "neighbourhood_shape",
    "opg",
    "opg_matrix",
    "product_kernel",
    "radial_kernel",
    "sp",
    "stabilised_weights",
    "weighted_integral",
]

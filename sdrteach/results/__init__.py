"""What the functions return, and how it prints and plots."""

from .reduction import ChosenReduction, Reduction
from .stability import Stability
from .tests import RankEstimate, TestResult

__all__ = ["ChosenReduction", "RankEstimate", "Reduction", "Stability", "TestResult"]

"""Tests of the rank of a matrix of slice moments."""

from .tests import estimate_rank, rank_test

__all__ = ["estimate_rank", "rank_test"]

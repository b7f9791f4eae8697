"""Sentences that several results share."""

FIRST_MOMENTS = (
    "This test compares first moments. They count directions only under the linearity condition, "
    "and miss a symmetric effect such as y = x^2."
)
SECOND_MOMENTS = (
    "This test compares first and second moments. They count directions only for elliptical "
    "predictors, and miss a change of spread that is the same in every direction."
)


def directions(m: int) -> str:
    """Say "at most m directions"."""
    return "no direction" if m == 0 else f"at most {m} direction{'s' * (m > 1)}"

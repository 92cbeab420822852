"""Whether a judge says the same when it is asked again."""

from collections.abc import Sequence
from statistics import pvariance

from app.judging.merging import UNSTABLE_ABOVE


def variance(scores: Sequence[float]) -> float:
    """In points, as for a policy's samples."""
    return round(pvariance(scores), 4)


def is_unstable(scores: Sequence[float]) -> bool:
    return variance(scores) > UNSTABLE_ABOVE

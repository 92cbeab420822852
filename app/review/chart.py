"""The dots of the plot of judge against human."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from app.calibration.labelled import Labelled

_LARGEST = 14


class Dot(NamedTuple):
    human: int
    judge: int
    random: bool
    answers: int
    radius: float


def dots(answers: Sequence[Labelled]) -> list[Dot]:
    """Answers with the same scores share a dot, whose area shows how many they are. The large are drawn first."""
    counts = Counter((round(a.human), round(a.scored.percent), a.random) for a in answers).most_common()
    unit = min(5.0, _LARGEST / counts[0][1] ** 0.5) if counts else 0
    return [Dot(*place, count, round(max(2.5, unit * count**0.5), 1)) for place, count in counts]

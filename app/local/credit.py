"""The small fitted model that turns a point's figures into the chance that the answer makes it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from app.judging.question import Frozen

SHIPPED = Path(__file__).with_name("credit.json")


class CreditModel(Frozen):
    """A logistic regression, beside one small hidden layer. `benchmarks/local` fits it."""

    fitted_to: tuple[str, ...]
    bias: float
    weights: dict[str, tuple[float, ...]]
    """For each figure, its direct weight and then its weight in each hidden unit."""
    hidden_bias: tuple[float, ...]
    hidden_weights: tuple[float, ...]

    @classmethod
    def shipped(cls) -> "CreditModel":
        return cls.model_validate_json(SHIPPED.read_bytes())

    def chances(self, points: Sequence[Mapping[str, float]]) -> list[float]:
        figures = np.array([[point[name] for name in self.weights] for point in points])
        sums = figures @ np.array(list(self.weights.values()))
        odds = (
            sums[:, 0] + self.bias + np.tanh(sums[:, 1:] + self.hidden_bias) @ np.array(self.hidden_weights)
        )
        return [float(chance) for chance in 1 / (1 + np.exp(-odds))]

"""From a point's figures to its credit. `benchmarks/local` fits the weights."""

from collections.abc import Mapping
from math import exp, prod
from pathlib import Path

from app.judging.question import Frozen

SHIPPED = Path(__file__).with_name("credit.json")

_LEAST_CREDIT = 0.1


class Condition(Frozen):
    """One thing that credit needs, such as not being contradicted, as a logistic function of figures."""

    bias: float
    weights: dict[str, float]

    def met(self, figures: Mapping[str, float]) -> float:
        return 1 / (
            1 + exp(-self.bias - sum(weight * figures[name] for name, weight in self.weights.items()))
        )


class CreditModel(Frozen):
    """Each of two strengths is the product of its conditions, so that none can make up for another."""

    fitted_to: tuple[str, ...]
    made: dict[str, Condition]
    """Whether the answer makes the point."""
    near: dict[str, Condition]
    """How near it comes, as people mark it against a reference."""

    @classmethod
    def shipped(cls) -> "CreditModel":
        return cls.model_validate_json(SHIPPED.read_bytes())

    def strengths(self, figures: Mapping[str, float]) -> tuple[float, float]:
        made, near = (prod(part.met(figures) for part in parts.values()) for parts in (self.made, self.near))
        return made, near

    def credit(self, figures: Mapping[str, float], *, derived: bool) -> float:
        """An author's key point has to be made. A claim cut from a reference also earns for coming near."""
        made, near = self.strengths(figures)
        if derived:
            # Items of one list are all alike to the models, so there it is the words that count.
            stated = _ramp(made, 0.3, 0.65) * (1 - figures["item_missing"])
            credit = max(stated, _ramp(near, 0.1, 0.9) * _benefit_of_doubt(figures))
        else:
            credit = _ramp(made, 0.375, 0.5)
        return round(credit, 2) if credit >= _LEAST_CREDIT else 0.0

    def in_doubt(self, figures: Mapping[str, float], *, derived: bool) -> bool:
        if derived:
            return 0.2 < self.credit(figures, derived=True) < 0.6
        return 0.3 < self.strengths(figures)[0] < 0.55


def _benefit_of_doubt(figures: Mapping[str, float]) -> float:
    """Coming near earns nothing in an answer that is empty, about something else or the reference reversed."""
    adds = _ramp(figures["gain"], 0.04, 0.12)
    # A few words can be right and share no term with the reference. A few sentences hardly can.
    elsewhere = _ramp(figures["length"], 0.46, 0.57) * (1 - _ramp(figures["overlap"], 0.03, 0.1))
    reversed_ = _ramp(figures["mean_opposed"], 0.3, 0.45) * figures["several_points"]
    return adds * (1 - elsewhere) * (1 - reversed_)


def _ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))

"""Applying a calibration. It needs NumPy, and neither SciPy nor scikit-learn."""

from collections.abc import Sequence

import numpy as np

from app.calibrating.answers import Example, Judged, Wording
from app.calibrating.design import Kernels, figures_of, scaled
from app.calibrating.model import Estimate, Mixed, Model


def within_scale(percent: float) -> float:
    """A regression can overshoot. No person gives less than 0 or more than 100, so the end is nearer."""
    return min(100.0, max(0.0, percent))


class Neighbourhood:
    """The mixed model on one question. All that is the question's own is worked out from its examples here."""

    def __init__(self, mixed: Mixed, wording: Wording, examples: Sequence[Example]) -> None:
        self._mixed, self._wording = mixed, wording
        self._kernels = None
        if examples:
            self._design = scaled(figures_of(examples, wording), mixed.scaling)
            self._kernels = Kernels(wording, examples, self._design)
            self._inverse = np.linalg.inv(np.tensordot(mixed.variances, self._kernels.among(), 1))
            human = np.array([example.human for example in examples])
            self._left = (human - mixed.mean) / mixed.deviation - self._design @ mixed.weights

    def predict(self, judged: Judged) -> tuple[float, float]:
        """The percent, and its standard deviation."""
        mixed = self._mixed
        row = scaled(figures_of([judged], self._wording), mixed.scaling)[0]
        mean, variance = row @ mixed.weights, Kernels.to_itself(row) @ mixed.variances
        if self._kernels:
            alike = mixed.variances @ self._kernels.to(judged.answer, row)
            pull = self._inverse @ alike
            mean, variance, row = mean + pull @ self._left, variance - pull @ alike, row - pull @ self._design
        variance += row @ np.array(mixed.covariance) @ row
        return within_scale(float(mixed.mean + mixed.deviation * mean)), float(
            mixed.deviation * variance**0.5
        )


class Estimator:
    """Estimates for answers to one question, given the examples that the calibration still has of it."""

    def __init__(self, model: Model, wording: Wording, examples: Sequence[Example]) -> None:
        self._model = model
        self._spread = model.known_spread if examples else model.new_spread
        self._neighbourhood = Neighbourhood(model.mixed, wording, examples) if model.mixed else None

    def estimate(self, judged: Judged) -> Estimate:
        model, raw = self._model, judged.percent
        if judged.by_rule:
            return Estimate(percent=raw, low=raw, high=within_scale(raw + model.rule_margin))
        if self._neighbourhood and self._spread:
            return self._spread.around(*self._neighbourhood.predict(judged))
        return model.line_spread.around(within_scale(model.line.intercept + model.line.slope * raw))

"""A calibration as it is stored: numbers and the names of figures, and no word of any answer."""

from typing import Literal

from pydantic import Field

from app.judging.question import Frozen

Method = Literal["line", "mixed"]

COVERAGE = 0.9
MIN_RANDOM = 10
"""With fewer labels picked at random, no 90% conformal interval is worth the name."""


class Spread(Frozen):
    """Half of an interval's width: `margin` times the model's own doubt times a curve over the estimate."""

    margin: float
    curve: tuple[float, float, float] = (1, 0, 0)

    def shape(self, percent: float) -> float:
        share = percent / 100
        return max(0.3, self.curve[0] + self.curve[1] * share + self.curve[2] * share**2)

    def around(self, percent: float, doubt: float = 1) -> "Estimate":
        half = self.margin * doubt * self.shape(percent)
        return Estimate(percent=percent, low=max(0, percent - half), high=min(100, percent + half))


class Estimate(Frozen):
    percent: float
    low: float
    high: float


class Line(Frozen):
    """A straight line from the judge's percent that never falls."""

    intercept: float
    slope: float


class Scaling(Frozen):
    """The figures in use, and what puts them on one scale. The judge's percent comes first."""

    names: list[str]
    means: list[float]
    deviations: list[float]


class Mixed(Frozen):
    """A regression on all figures, and for each question a Gaussian process over what that leaves."""

    scaling: Scaling
    mean: float
    deviation: float
    weights: list[float]
    covariance: list[list[float]]
    variances: list[float]
    """Of the question's level, its own weights, likeness in stems, likeness in pieces, and noise."""


class Model(Frozen):
    line: Line
    line_spread: Spread
    rule_margin: float
    mixed: Mixed | None = None
    known_spread: Spread | None = None
    new_spread: Spread | None = None
    """For a question with no label. If None, the line serves there."""


class Accuracy(Frozen):
    mean_error: float = Field(description="In points of 100.")
    pearson: float | None = Field(description="Null if the scores do not vary.")


class Validation(Frozen):
    """Each label that was picked at random, estimated by a fit that leaves it out."""

    labels: int
    raw: Accuracy
    calibrated: Accuracy
    gain: float = Field(description="How much lower the calibrated mean error is.")
    gain_error: float = Field(description="The standard error of `gain`.")
    mean_width: float = Field(description="Of the 90% intervals.")

    @property
    def beats_raw(self) -> bool:
        """By more than chance and rounding would."""
        return self.gain > max(self.gain_error, 0.05)


class Fit(Frozen):
    model: Model
    validation: Validation
    neighbours: list[int]
    """The examples that the model reads when it is applied, by position."""

    @property
    def method(self) -> Method:
        return "mixed" if self.model.mixed else "line"

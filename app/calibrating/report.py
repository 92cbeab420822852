"""What is reported of agreement."""

from typing import Literal

from pydantic import BaseModel, Field

MIN_LABELS = 20


def too_early(count: int) -> str:
    return f"It is too early: {count} of the {MIN_LABELS} labels that are needed."


class Pair(BaseModel):
    """One answer's scores, in percent."""

    judge: float
    human: float
    raters: dict[str, float] = {}
    length: int = 0
    marks: list[tuple[bool, bool]] = []
    """The judge's and a person's verdict on a key point."""
    groups: dict[str, str] = {}
    """Which group it is in, for each way of dividing the answers."""


class Figure(BaseModel):
    """A value with its 95% bootstrap interval. Whatever is null has a `reason`."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None


class Figures(BaseModel):
    labels: int = Field(description="The answers that these figures rest on.")
    too_early: bool = Field(description=f"There are fewer than {MIN_LABELS}.")
    pearson: Figure
    spearman: Figure
    kappa: Figure = Field(description="Quadratic weighted, on percents rounded to the nearest ten.")
    mean_error: Figure = Field(description="In points of 100.")
    bias: Figure = Field(description="The judge's mean less the people's. Below 0, the judge is harsher.")


class Group(Figures):
    key: str
    name: str | None = Field(None, description="A question's text.")


class Points(BaseModel):
    """The judge's hits, held against the key points that people marked."""

    marked: int
    precision: Figure
    recall: Figure


class Length(BaseModel):
    correlation: Figure = Field(description="Spearman, of an answer's length with judge less human.")
    favours: Literal["long", "short", "neither"] | None


class Agreement(Figures):
    points: Points
    raters: Figures = Field(description="One person against another, on the answers that two have scored.")
    length: Length
    by: dict[str, list[Group]]


class Difference(BaseModel):
    """A second judge's figure less the first's, on the same answers."""

    labels: int
    before: Figures
    after: Figures
    mean_error: Figure = Field(description="Below 0, the second judge is nearer to the people.")
    pearson: Figure
    percent: Figure = Field(description="How much higher the second judge scores.")
    better: Literal["before", "after", "unclear"] = Field(description="By the interval of `mean_error`.")

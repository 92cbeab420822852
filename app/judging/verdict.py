"""The outcome of judging one answer."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from app.judging.judge import JudgeKind
from app.judging.question import Frozen, Language, Rubric

Flag = Literal[
    "no_answer",
    "unverified_evidence",
    "generated_rubric",
    "reference_disputed",
    "needs_review",
    "unstable",
    "off_topic",
    "crowd_calls_failed",
]


class PointVerdict(Frozen):
    """The verdict on one key point, or on one item that the candidate gave."""

    point: str
    weight: float = Field(
        description="What full credit adds to the score. 0 for an item that is not counted."
    )
    credit: float = Field(description="From 0 to 1.")
    hit: bool = Field(description="Whether `credit` is at least a half.")
    listed: bool = Field(description="False for an item that is not among the key points.")
    evidence: str | None = Field(description="The answer's own words. Never null where there is credit.")
    reason: str


class ErrorVerdict(Frozen):
    """A wrong statement."""

    evidence: str = Field(description="The answer's own words.")
    reason: str
    penalty: float = Field(description="The points that it takes off.")
    pitfall: str | None = Field(None, description="The listed misconception that it is, if any.")


class JudgeInfo(Frozen):
    """Who judged."""

    kind: JudgeKind = Field(description="`rule` where no model was needed.")
    model: str | None
    version: str = Field(description="A hash of the policy, the prompts and the models.")


class Calculation(Frozen):
    """How the score follows from the verdicts."""

    formula: str = Field(
        description="An expression over `values`, `min_score` and `max_score`. `dot` sums pairwise products."
    )
    values: dict[str, float | list[float]] = Field(default_factory=dict)
    basis: Literal["logprobs", "samples", "stated"] | None = Field(
        None, description="For `g_eval`: token probabilities, the mean of samples, or the one stated score."
    )


class Calibrated(Frozen):
    """An estimate of the percent that a person would give, with a 90% interval."""

    percent: float
    low: float
    high: float
    calibration_id: UUID


class Verdict(Frozen):
    """A score with all that it rests on."""

    score: float
    min_score: float = 0
    max_score: float
    percent: float
    analysis: tuple[PointVerdict, ...] = ()
    error_analysis: tuple[ErrorVerdict, ...] = ()
    dimensions: dict[str, float | None]
    reasoning: str
    feedback: str
    signals: dict[str, float | None] = Field(default_factory=dict)
    signal_notes: dict[str, str] = Field(default_factory=dict)
    flags: frozenset[Flag] = frozenset()
    calculation: Calculation
    samples: tuple[float, ...] = ()
    calibrated: Calibrated | None = None

    def flagged(self, *flags: Flag) -> "Verdict":
        return self.model_copy(update={"flags": self.flags | set(flags)})


class Outcome(Frozen):
    """A verdict, and the terms on which it was reached."""

    verdict: Verdict
    rubric: Rubric
    language: Language
    judge: JudgeInfo


def percent_of(score: float, maximum: float, minimum: float = 0) -> float:
    return round((score - minimum) / (maximum - minimum) * 100, 1)

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from app.audit.schemas import Audit, Usage
from app.calibrating.report import Difference
from app.judging.pipeline import DEFAULT_POLICY
from app.judging.verdict import Verdict
from app.judgments.schemas import MAX_CONTEXTS
from app.web.fields import Name, RequestModel, Text

Kind = Literal["stability", "comparison", "golden"]

MAX_ANSWERS = 5000


class StabilityRequest(RequestModel):
    policy: Name = Field(DEFAULT_POLICY, description="The sample is drawn from this policy's judgments.")
    sample: int = Field(20, ge=1, le=1000, strict=True, description="How many answers to judge three times.")


class PolicyComparisonRequest(RequestModel):
    policy: Name = Field(description="The policy to try. It brings its own prompts and models.")
    judge_version: Name | None = Field(
        None, description="Only the labelled answers that this version judged."
    )
    sample: int = Field(
        MAX_ANSWERS, ge=1, le=MAX_ANSWERS, strict=True, description="The most answers to judge."
    )


class GoldenRequest(RequestModel):
    policy: Name = DEFAULT_POLICY
    topic: Name | None = None
    question_ids: list[Name] | None = Field(
        None, min_length=1, max_length=MAX_ANSWERS, description="The default is the whole bank."
    )
    contexts: dict[Name, Annotated[list[Text], Field(max_length=MAX_CONTEXTS)]] = Field(
        {},
        max_length=MAX_ANSWERS,
        description="What your retriever finds for a question, by the question's id.",
    )


class UnstableAnswer(BaseModel):
    judgment_id: UUID
    scores: list[float]
    variance: float = Field(description="In points.")
    repeat_ids: list[UUID]


class StabilityReport(BaseModel):
    answers: int = Field(description="Those that got all three scores.")
    mean_variance: float | None = Field(description="Null if there are none.")
    unstable: list[UnstableAnswer] = Field(description="Those whose variance is above 1, the largest first.")


class PolicyComparisonReport(Difference):
    """`before` is the labelled judgments and `after` the policy tried, on the labels picked at random."""

    usage_before: Usage = Field(description="What the labelled judgments of all the trial's answers used.")


class GoldenQuestion(BaseModel):
    question_id: UUID
    repeat_id: UUID
    question: str
    percent: float
    full_marks: bool
    missed: list[str] = Field(description="The key points that the reference did not earn in full.")
    errors: list[str] = Field(description="What the judge took for wrong in the reference.")
    context_recall: float | None
    faithfulness: float | None
    notes: dict[str, str] = Field(description="Why a signal is null.")


class Mean(BaseModel):
    value: float | None
    questions: int
    reason: str | None


class GoldenReport(BaseModel):
    full_marks: int = Field(description="How many references earned them.")
    percent: Mean
    context_recall: Mean
    faithfulness: Mean
    skipped: list[UUID] = Field(description="Questions that have no reference.")
    questions: list[GoldenQuestion] = Field(description="The lowest score first.")


class FailedRepeat(BaseModel):
    repeat_id: UUID
    judgment_id: UUID | None
    question_id: UUID | None
    code: str


class TrialSummary(BaseModel):
    id: UUID
    kind: Kind
    status: Literal["pending", "completed", "cancelled", "erased"]
    policy: str
    judge_version: str
    created_at: datetime


class Trial(TrialSummary):
    """Once it is no longer pending, the field named after its `kind` reports on the repeats that completed."""

    repeats: dict[str, int] = Field(description="How many have each status.")
    failures: list[FailedRepeat] = Field(description="They are in no figure.")
    usage: Usage
    stability: StabilityReport | None = None
    comparison: PolicyComparisonReport | None = None
    golden: GoldenReport | None = None


class RepeatAudit(Audit):
    verdict: Verdict | None = Field(description="Null unless the repeat completed and is not erased.")

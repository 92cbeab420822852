from datetime import UTC, datetime
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, StrictInt, model_validator

from app.audit.schemas import Audit, Failure, Usage
from app.judging.pipeline import DEFAULT_POLICY, Submission
from app.judging.question import Language, Question, QuestionType, Rubric, Signal, TypeSource
from app.judging.similarity import Band
from app.judging.verdict import Calculation, Calibrated, ErrorVerdict, Flag, JudgeInfo, PointVerdict
from app.web.fields import FilledText, Metadata, Name, RequestModel, Text, Utc
from app.web.paging import PageQuery
from app.web.questions import RubricFields

Status = Literal["pending", "completed", "failed", "erased"]

MAX_CONTEXTS = 50
_BANK_FIELDS = {"id", "topic", "difficulty", "tags"}


class JudgmentRequest(RubricFields):
    """A question and an answer. An item of a question bank with `answer` added is a valid request."""

    question: FilledText | None = None
    question_id: Name | StrictInt | None = Field(None, description="A bank question, by its id or your own.")
    answer: Text = Field(description="The candidate's answer. It may be empty.")
    policy: Name | None = Field(None, description=f"The scoring policy. The default is `{DEFAULT_POLICY}`.")
    language: Language | None = Field(None, description="Of the feedback. The default is the answer's.")
    contexts: list[Text] | None = Field(None, max_length=MAX_CONTEXTS, description="Retrieved passages.")
    signals: list[Signal] | None = Field(
        None, max_length=3, description="To measure, beside the policy's own."
    )
    transcript: bool = Field(
        False, description="The answer is speech: fillers and misheard terms cost nothing."
    )
    interview_id: Name | None = None
    candidate_id: Name | None = None
    metadata: Metadata | None = Field(None, description="Yours. It is stored and returned, and never judged.")
    id: Text | StrictInt | None = Field(None, description="Kept in `metadata`.")
    topic: Text | None = Field(None, description="Kept in `metadata`.")
    difficulty: Text | StrictInt | float | None = Field(None, description="Kept in `metadata`.")
    tags: list[Text] | Text | None = Field(None, description="Kept in `metadata`.")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        inline = [
            name for name in ("question", *RubricFields.model_fields) if getattr(self, name) is not None
        ]
        if self.question_id is None and self.question is None:
            raise ValueError("Give `question` or `question_id`")
        if self.question_id is not None and inline:
            raise ValueError(f"`question_id` brings its own `{inline[0]}`; give one or the other")
        return self

    def submission(self, question: Question) -> Submission:
        return Submission(
            question=question,
            answer=self.answer,
            policy=self.policy or DEFAULT_POLICY,
            language=self.language,
            contexts=tuple(self.contexts or ()),
            signals=tuple(self.signals or ()),
            transcript=self.transcript,
        )

    def all_metadata(self) -> dict[str, Any]:
        return self.model_dump(include=_BANK_FIELDS, exclude_none=True) | (self.metadata or {})


class RegradeRequest(RequestModel):
    policy: Name | None = Field(None, description="The default is the first judgment's policy.")


class JudgmentQuery(PageQuery):
    status: Status | None = None
    type: QuestionType | None = None
    flag: Flag | None = None
    question_id: UUID | None = None
    candidate_id: Name | None = None
    interview_id: Name | None = None
    created_after: Utc | None = Field(None, description="Inclusive. A time with no offset is UTC.")
    created_before: Utc | None = Field(None, description="Exclusive.")


class Judgment(BaseModel):
    """Unless `status` is `completed`, there is no score and nothing that explains one."""

    model_config = {"json_schema_serialization_defaults_required": True}

    id: UUID
    status: Status
    type: QuestionType | None = Field(None, description="Null until known.")
    type_source: TypeSource | None = None
    required_count: int | None = None
    policy: str
    language: Language | None = None
    score: float | None = None
    min_score: float | None = Field(None, description="The score of 0 percent.")
    max_score: float | None = None
    percent: float | None = None
    analysis: list[PointVerdict] = []
    key_points_hit: list[str] = []
    key_points_missed: list[str] = []
    errors: list[str] = Field([], description="The wrong statements, in the answer's words.")
    error_analysis: list[ErrorVerdict] = []
    dimensions: dict[str, float | None] = Field(
        dict.fromkeys(("coverage", "correctness", "depth")), description="From 0 to 1; null if not judged."
    )
    reasoning: str | None = None
    feedback: str | None = Field(None, description="One or two sentences for the candidate.")
    signals: dict[str, float | None] = Field({}, description="Measurements beside the score.")
    signal_notes: dict[str, str] = Field({}, description="Why each signal that is null has no value.")
    similarity_band: Band | None = None
    samples: list[float] = Field(
        [], description="The separate scores, where the policy judges more than once."
    )
    calculation: Calculation | None = None
    flags: list[Flag] = []
    calibrated: Calibrated | None = None
    judge: JudgeInfo | None = Field(None, description="Null while pending.")
    usage: Usage
    failure: Failure | None = None
    question: str | None = None
    question_id: UUID | None = Field(None, description="Set for a bank question.")
    question_version: int | None = None
    answer: str | None = None
    interview_id: str | None = None
    candidate_id: str | None = None
    metadata: dict[str, Any] = {}
    regrade_of: UUID | None = Field(None, description="The judgment that this one repeats.")
    created_at: datetime
    completed_at: datetime | None = Field(None, description="When it completed or failed.")

    @classmethod
    def accepted(cls, judgment_id: UUID, policy: str) -> Self:
        """All that can be said of a new judgment while the database is away."""
        known = {"id": judgment_id, "status": "pending", "policy": policy, "created_at": datetime.now(UTC)}
        return cls.model_validate(
            known | {"usage": Usage(calls=0, input_tokens=0, output_tokens=0, cost=None)}
        )


class JudgmentAudit(Audit):
    """All that a judgment rests on."""

    judgment: Judgment
    submission: Submission | None = Field(description="What was judged. Null once erased.")
    rubric: Rubric | None = Field(description="What it was held against. Null unless completed.")

from datetime import datetime
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, StrictBool, StrictInt, model_validator

from app.audit.schemas import Failure
from app.judging.pipeline import DEFAULT_POLICY
from app.judging.question import Language
from app.judging.verdict import Calibrated, ErrorVerdict, Flag, JudgeInfo, PointVerdict
from app.web.fields import Metadata, Name, RequestModel, Text
from app.web.paging import PageQuery

Mode = Literal["practice", "assessment"]
InterviewStatus = Literal["open", "finished", "erased"]
ItemStatus = Literal["unanswered", "pending", "completed", "failed", "erased"]
FollowUpSource = Literal["model", "general"]

MAX_QUESTIONS = 100
_KEYS_ONLY = "Hidden from an interview's token."


class View(BaseModel):
    """Every field is always sent, and the OpenAPI document says so."""

    model_config = {"json_schema_serialization_defaults_required": True}


class Draw(RequestModel):
    """So many questions at random, from those that match."""

    count: int = Field(ge=1, le=MAX_QUESTIONS, strict=True)
    topic: Name | None = None
    difficulty: Name | StrictInt | None = None
    tag: Name | None = None


class TokenRequest(RequestModel):
    expires_in: int = Field(7200, ge=1, le=86_400, strict=True, description="The token's life, in seconds.")


class InterviewRequest(TokenRequest):
    """The chosen questions come first, then those of each draw. None comes twice."""

    question_ids: list[Name | StrictInt] | None = Field(
        None, max_length=MAX_QUESTIONS, description="Bank questions, by their ids or your own."
    )
    draw: list[Draw] | None = Field(None, max_length=MAX_QUESTIONS)
    mode: Mode = Field("assessment", description="Only in `practice` does the token see any result.")
    follow_ups: StrictBool = Field(False, description="Ask one further question after an answer.")
    policy: Name | None = Field(None, description=f"The scoring policy. The default is `{DEFAULT_POLICY}`.")
    language: Language | None = Field(None, description="Of the feedback. The default is each answer's.")
    candidate_id: Name | None = None
    metadata: Metadata | None = Field(None, description="Yours. The token never sees it.")

    @model_validator(mode="after")
    def _some_questions(self) -> Self:
        count = len(self.question_ids or ()) + sum(draw.count for draw in self.draw or ())
        if not count:
            raise ValueError("Give `question_ids` or `draw`")
        if count > MAX_QUESTIONS:
            raise ValueError(f"An interview has at most {MAX_QUESTIONS} questions")
        return self


class InterviewQuery(PageQuery):
    status: InterviewStatus | None = None
    candidate_id: Name | None = None


class AnswerRequest(RequestModel):
    position: int = Field(ge=1, le=MAX_QUESTIONS, strict=True, description="The question's, from 1.")
    answer: Text = Field(description="An empty answer scores 0. To a follow-up, it adds nothing.")
    follow_up: StrictBool = Field(False, description="This answers the question's follow-up.")
    transcript: StrictBool = Field(
        False, description="The answer is speech: fillers and misheard terms cost nothing."
    )


class Interview(View):
    id: UUID
    status: InterviewStatus
    mode: Mode
    follow_ups: bool
    language: Language | None
    question_count: int
    created_at: datetime
    policy: str | None = Field(None, description=_KEYS_ONLY)
    candidate_id: str | None = Field(None, description=_KEYS_ONLY)
    metadata: dict[str, Any] | None = Field(None, description=_KEYS_ONLY)

    def for_candidate(self) -> Self:
        return self.model_copy(update=dict.fromkeys(("policy", "candidate_id", "metadata")))


class InterviewWithToken(Interview):
    token: str = Field(description="For the candidate's browser, as a bearer token. It is shown only once.")
    token_expires_at: datetime


class Turn(View):
    """What to show the candidate now."""

    state: Literal["question", "follow_up", "waiting", "done"] = Field(
        description="`waiting`: a follow-up is being chosen, so ask again. `done`: nothing is left to ask."
    )
    question_count: int
    position: int | None = None
    question: str | None = None
    topic: str | None = None
    follow_up: str | None = None


class AnswerResult(View):
    """What the judge made of an answer."""

    score: float
    min_score: float
    max_score: float
    percent: float
    feedback: str
    reasoning: str
    analysis: list[PointVerdict]
    error_analysis: list[ErrorVerdict]
    dimensions: dict[str, float | None]


class AnswerReceipt(View):
    """An answer is stored. What else is told depends on the interview's mode, whoever asks."""

    position: int
    status: Literal["received", "pending", "follow_up", "completed", "failed", "erased"] = Field(
        description="Always `received` in `assessment` mode. `follow_up`: the result waits for its answer."
    )
    result: AnswerResult | None = Field(None, description="In `practice` mode, once completed.")


class FollowUp(View):
    question: str
    source: FollowUpSource = Field(description="`general` if no model wrote it for a key point.")
    answer: str | None = Field(None, description="Null if none came.")


class Override(View):
    """A person's score, which counts in place of the judge's."""

    percent: float
    created_at: datetime
    rater: str | None = Field(None, description=_KEYS_ONLY)
    note: str | None = Field(None, description=_KEYS_ONLY)


class ReportItem(View):
    position: int
    question_id: UUID
    question_version: int
    question: str
    topic: str | None
    difficulty: str | None
    status: ItemStatus
    percent: float | None = Field(
        description="What counts: an override, else the judge's percent, or 0 if the interview was finished "
        "with no answer. Null for anything else."
    )
    answer: str | None = None
    follow_up: FollowUp | None = None
    result: AnswerResult | None = Field(None, description="On the answer and its follow-up's together.")
    override: Override | None = None
    judgment_id: UUID | None = Field(None, description=_KEYS_ONLY)
    judge: JudgeInfo | None = Field(None, description=_KEYS_ONLY)
    failure: Failure | None = Field(None, description=_KEYS_ONLY)
    flags: list[Flag] = Field([], description=_KEYS_ONLY)
    calibrated: Calibrated | None = Field(None, description=_KEYS_ONLY)


class Total(View):
    percent: float | None = Field(description="The mean of the items' percents. Null if none has one.")
    counted: int = Field(description="The questions in that mean.")
    questions: int


class TopicTotal(Total):
    topic: str | None


class StatusCounts(View):
    completed: int = 0
    unanswered: int = 0
    pending: int = 0
    failed: int = 0
    erased: int = 0


class Remark(View):
    """One strength or gap."""

    position: int
    kind: Literal["point", "error", "question"]
    text: str = Field(description="The key point, why the statement is wrong, or the question.")
    evidence: str | None = Field(None, description="The answer's own words.")


class InterviewReport(View):
    interview: Interview
    final: bool = Field(description="The interview is finished, and every question counts in the total.")
    total: Total
    counts: StatusCounts
    topics: list[TopicTotal]
    dimensions: dict[str, float | None] = Field(description="Means from 0 to 1; null if never judged.")
    strengths: list[Remark]
    gaps: list[Remark]
    items: list[ReportItem]

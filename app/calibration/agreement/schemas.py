from uuid import UUID

from pydantic import BaseModel, Field

from app.calibrating.report import Agreement
from app.judging.question import Language, QuestionType
from app.web.fields import Name, RequestModel


class AgreementQuery(RequestModel):
    judge_version: Name | None = Field(
        None, description="Also counts labelled answers that this version has regraded or been compared on."
    )
    policy: Name | None = None
    question: Name | None = Field(None, description="A `key` from `by.question`, or the bank's id.")
    type: QuestionType | None = None
    language: Language | None = None


class Disagreement(BaseModel):
    judgment_id: UUID
    question: str
    judge: float
    human: float


class AgreementReport(Agreement):
    """Judge against the mean of each answer's raters, on the answers that were picked at random."""

    message: str | None = Field(description="Set while it is too early to judge the judge.")
    doubtful_labels: int = Field(description="Answers picked for being doubtful. They are in no figure.")
    worst: list[Disagreement] = Field(description="The largest disagreements, however they were picked.")

from datetime import datetime
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, StrictInt, model_validator

from app.audit.schemas import Audit, Failure, Usage
from app.comparing.contest import (
    DEFAULT_K,
    DEFAULT_N,
    MAX_ANSWERS,
    MAX_CROWD,
    MAX_K,
    Contest,
    Mode,
    Selection,
    Strategy,
)
from app.comparing.result import ComparisonFlag, CrowdUse, PairVerdict, Standing
from app.judging.question import MAX_POINTS, Language, Question
from app.judging.verdict import JudgeInfo
from app.judgments.schemas import Status
from app.web.fields import FilledText, Metadata, Name, Text, Utc
from app.web.paging import PageQuery
from app.web.questions import PointText, RubricFields

_Criteria = Annotated[list[PointText], Field(max_length=MAX_POINTS)]
Criteria = Annotated[
    _Criteria,
    BeforeValidator(
        lambda value: [value] if isinstance(value, str) else value,
        json_schema_input_type=PointText | _Criteria,
    ),
]
_TERMS = {
    "strategy",
    "mode",
    "n",
    "k",
    "selection",
    "criteria",
    "crowd",
    "crowd_models",
    "language",
    "transcript",
}


class ComparisonRequest(RubricFields):
    """A question with `answers`, or the `judgment_ids` of stored answers to one question."""

    question: FilledText | None = None
    question_id: Name | StrictInt | None = Field(None, description="A bank question, by its id or your own.")
    answers: list[Text] | None = Field(None, min_length=2, max_length=MAX_ANSWERS)
    judgment_ids: list[UUID] | None = Field(None, min_length=2, max_length=MAX_ANSWERS)
    candidate_ids: list[Name | None] | None = Field(
        None,
        max_length=MAX_ANSWERS,
        description="One for each of `answers`. Erasing any erases the comparison.",
    )
    criteria: Criteria | None = Field(None, description="What matters most to you.")
    strategy: Strategy = "crowd"
    mode: Mode = Field("ranking", description="`knockout` is cheaper, and finds only the best.")
    n: int = Field(
        DEFAULT_N, ge=1, le=MAX_CROWD, strict=True, description="Crowd answers to generate for a pair."
    )
    k: int = Field(
        DEFAULT_K,
        ge=0,
        le=MAX_K,
        strict=True,
        description="Crowd judgments to keep, half on each answer; for `majority` and `aggregate`, samples in "
        "each order. 0 is `vanilla`.",
    )
    selection: Selection = Field("criticizing", description="Which crowd judgments are kept.")
    crowd: list[FilledText] | None = Field(
        None,
        min_length=1,
        max_length=MAX_CROWD,
        description="Crowd answers of your own. None is then generated.",
    )
    crowd_models: list[Name] | None = Field(
        None,
        max_length=MAX_CROWD,
        description="The configured models that write the crowd. The default is all.",
    )
    language: Language | None = Field(None, description="Of the reasoning. The default is the answers'.")
    transcript: bool = Field(
        False, description="The answers are speech: fillers and misheard terms cost nothing."
    )
    metadata: Metadata | None = Field(None, description="Yours. It is stored and returned, and never judged.")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        inline = [
            name for name in ("question", *RubricFields.model_fields) if getattr(self, name) is not None
        ]
        source = "judgment_ids" if self.judgment_ids else None if self.question_id is None else "question_id"
        if source is None and self.question is None:
            raise ValueError("Give `question`, `question_id` or `judgment_ids`")
        if source and inline:
            raise ValueError(f"`{source}` brings its own `{inline[0]}`; give one or the other")
        return self

    @model_validator(mode="after")
    def _one_set_of_answers(self) -> Self:
        if (self.answers is None) == (self.judgment_ids is None):
            raise ValueError("Give either `answers` or `judgment_ids`")
        if self.judgment_ids and len(set(self.judgment_ids)) < len(self.judgment_ids):
            raise ValueError("`judgment_ids` names a judgment twice")
        if self.candidate_ids is not None and len(self.candidate_ids) != len(self.answers or ()):
            raise ValueError(
                "`candidate_ids` needs one entry for each of `answers`; judgments bring their own"
            )
        return self

    def contest(self, question: Question, answers: list[str], **more: Any) -> Contest:
        terms = self.model_dump(include=_TERMS, exclude_none=True) | more
        return Contest(question=question, answers=tuple(answers), **terms)


class ComparisonQuery(PageQuery):
    status: Status | None = None
    strategy: Strategy | None = None
    question_id: UUID | None = None
    candidate_id: Name | None = None
    created_after: Utc | None = Field(None, description="Inclusive. A time with no offset is UTC.")
    created_before: Utc | None = Field(None, description="Exclusive.")


class CallEstimate(BaseModel):
    """The model calls that a comparison takes if none fails. Retries come on top."""

    least_calls: int
    most_calls: int
    budget: int = Field(description="A request whose `most_calls` is above this is refused.")
    within_budget: bool


class Comparison(BaseModel):
    """An answer is named by its index, from 0. Unless `status` is `completed`, there is no result."""

    model_config = {"json_schema_serialization_defaults_required": True}

    id: UUID
    status: Status
    strategy: Strategy = Field(description="`vanilla` where k was 0.")
    mode: Mode
    n: int | None = Field(None, description="Null unless a crowd was to be generated.")
    k: int | None = Field(None, description="Null for a strategy that has none.")
    selection: Selection | None = None
    language: Language | None = None
    winner: int | None = Field(None, description="The best answer. Null for a tie.")
    best: list[int] = Field([], description="The winner, or all that tie for first place.")
    ranking: list[list[int]] | None = Field(
        None, description="The places, best first, each with the answers that share it. Null for a knockout."
    )
    standings: list[Standing] = Field([], description="One for each answer.")
    pairs: list[PairVerdict] = []
    crowd: CrowdUse | None = Field(None, description="Null unless crowd judgments were made.")
    reasoning: str | None = None
    flags: list[ComparisonFlag] = []
    judge: JudgeInfo | None = Field(None, description="Null while pending.")
    usage: Usage
    failure: Failure | None = None
    question: str | None = None
    question_id: UUID | None = Field(None, description="Set for a bank question.")
    question_version: int | None = None
    answers: list[str] | None = None
    judgment_ids: list[UUID] | None = None
    candidate_ids: list[str | None] | None = None
    metadata: dict[str, Any] = {}
    created_at: datetime
    completed_at: datetime | None = Field(None, description="When it completed or failed.")


class ComparisonAudit(Audit):
    """All that a comparison rests on."""

    comparison: Comparison
    contest: Contest | None = Field(description="What was compared. Null once erased.")


class ComparisonPart(BaseModel):
    """One candidate's part in a comparison. The reasoning is left out: it quotes the other candidates."""

    comparison_id: UUID
    status: Status
    question: str
    answer: str
    answers_compared: int
    place: int | None = Field(description="From 1. Null unless completed, and for a knockout's losers.")
    standing: Standing | None
    created_at: datetime

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, StrictFloat, StrictInt, model_validator

from app.judging.question import KeyPoint, Pitfall, QuestionType, Rubric
from app.judging.verdict import JudgeInfo
from app.questions.items import Item, tidy
from app.web.fields import FilledText, Name, RequestModel
from app.web.paging import PageQuery
from app.web.questions import RubricFields

Status = Literal["active", "retired"]
Format = Literal["json", "jsonl", "yaml", "csv", "tsv", "xlsx", "md"]
WarningCode = Literal[
    "no_reference",
    "unsupported_key_point",
    "repeated_key_point",
    "key_point_in_question",
    "too_few_key_points",
    "count_ignored",
    "doubtful_reference",
    "retired",
    "repeated_row",
]

MAX_TAGS = 50
MAX_LISTED = 1000
MAX_VERSION = 2**31 - 1
_READ_ONLY = {"status", "created_at", "updated_at", "warnings"}

Number = Annotated[StrictInt, Field(gt=-(10**30), lt=10**30)]


class _BankFields(RubricFields):
    id: Name | Number | None = Field(None, description="Your own id. It comes back as `external_id`.")
    external_id: Name | Number | None = Field(None, description="Your own id. It wins over `id`.")
    topic: Name | None = None
    difficulty: Name | Number | StrictFloat | None = Field(None, description="On any scale. Kept as text.")
    tags: list[Name] | None = Field(None, max_length=MAX_TAGS)

    def own_id(self) -> str | None:
        return _label(self.external_id if "external_id" in self.model_fields_set else self.id)

    def item_with(self, question: str) -> Item:
        return Item(
            id=self.own_id(),
            topic=_label(self.topic),
            difficulty=_label(self.difficulty),
            tags=tuple(dict.fromkeys(filter(None, map(_label, self.tags or ())))),
            type=self.type,
            required_count=self.required_count,
            question=tidy(question),
            reference_answer=tidy(self.reference_answer or "") or None,
            key_points=tuple(KeyPoint(text=tidy(p.text), weight=p.weight) for p in self.key_points or ()),
            pitfalls=tuple(Pitfall(text=tidy(p.text), penalty=p.penalty) for p in self.pitfalls or ()),
        )


def _label(value: str | float | None) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else " ".join(str(value).split()) or None


class QuestionRequest(_BankFields):
    """An item for the bank."""

    question: FilledText

    def item(self) -> Item:
        return self.item_with(self.question)


class _Edit(_BankFields):
    version: int | None = Field(
        None, ge=1, description="The version that you edited. If there is a newer one, the edit is refused."
    )

    @model_validator(mode="before")
    @classmethod
    def _as_read(cls, body: Any) -> Any:
        """A question as it was read can be sent back."""
        return {k: v for k, v in body.items() if k not in _READ_ONLY} if isinstance(body, dict) else body


class QuestionReplacement(_Edit):
    """The whole item. Fields that are left out are cleared, except your own id."""

    question: FilledText


class QuestionChanges(_Edit):
    """The fields to change. Null clears one."""

    question: FilledText | None = None


class QuestionFilter(BaseModel):
    q: Name | None = Field(None, description="Words that must all occur, in any field.")
    topic: Name | None = None
    difficulty: Name | None = None
    tag: Name | None = None


class QuestionQuery(QuestionFilter, PageQuery):
    external_id: Name | None = None
    status: Status = "active"


class QuestionWarning(BaseModel):
    """Something that makes an item weak. It never stops the item from being stored or used."""

    code: WarningCode
    message: str


class BankQuestion(BaseModel):
    """One version of a question, as its author gave it."""

    id: UUID
    external_id: str | None = Field(description="Your own id.")
    version: int
    status: Status
    topic: str | None
    difficulty: str | None
    tags: list[str]
    type: QuestionType | None = Field(description="Null where it is left to be inferred.")
    required_count: int | None
    question: str
    reference_answer: str | None
    key_points: list[KeyPoint] = Field(description="Empty where they are left to be derived.")
    pitfalls: list[Pitfall]
    warnings: list[QuestionWarning] = Field(description="Found by rule, with no model.")
    created_at: datetime
    updated_at: datetime = Field(description="When this version was made.")


class Topic(BaseModel):
    topic: str | None
    count: int = Field(description="Of its active questions.")
    difficulties: dict[str, int] = Field(description="The count for each difficulty that is in use.")


class QuestionCheck(BaseModel):
    """What the judge makes of a question's own reference answer."""

    version: int
    rubric: Rubric
    reference_percent: float | None = Field(description="It should be 100. Null if there is no reference.")
    judge: JudgeInfo | None
    warnings: list[QuestionWarning]


class ExportQuery(QuestionFilter, RequestModel):
    format: Format = "json"


class ImportOptions(RequestModel):
    dry_run: bool = Field(False, description="Report what would happen, and change nothing.")
    skip_bad_rows: bool = Field(False, description="Import the good rows even if some are bad.")
    encoding: Name | None = Field(None, description="Such as `big5`. UTF-8, UTF-16 and GBK need no naming.")
    column: list[Name] = Field(
        [], max_length=100, description="`COLUMN=FIELD` says what a column holds; `COLUMN=` leaves it out."
    )


class RowNote(BaseModel):
    sheet: str | None = Field(description="The worksheet, or the name of the list.")
    row: int = Field(description="From 1: a spreadsheet's row, a place in a list, or a line of text.")
    message: str


class RowWarning(RowNote):
    code: WarningCode


class RowChange(BaseModel):
    sheet: str | None
    row: int
    action: Literal["create", "update"]
    id: UUID | None = Field(description="Null for a question that has not been created.")
    external_id: str | None


class ImportReport(BaseModel):
    """What an import did, or would do. Each list stops at 1,000 entries; the counts are whole."""

    dry_run: bool
    rows: int
    created: int
    updated: int
    unchanged: int
    bad: int
    warning_count: int
    changes: list[RowChange] = Field(description="Updates first.")
    errors: list[RowNote]
    warnings: list[RowWarning]
    notes: list[str] = Field(description="What was left out, such as an unknown column.")

from typing import Literal
from uuid import UUID

from pydantic import Field

from app.judgments.schemas import Status
from app.web.fields import Name, RequestModel, Utc

JudgmentFormat = Literal["jsonl", "csv", "ragas"]


class ExportQuery(RequestModel):
    question_id: UUID | None = None
    created_after: Utc | None = Field(None, description="Inclusive. A time with no offset is UTC.")
    created_before: Utc | None = Field(None, description="Exclusive.")


class DistillationQuery(ExportQuery):
    mix_vanilla: bool = Field(False, description="Add the reasoning that was written with no crowd.")


class JudgmentExportQuery(ExportQuery):
    format: JudgmentFormat = "jsonl"
    status: Status | None = Field(
        None, description="The default is all but `erased`, which are never exported."
    )
    interview_id: Name | None = None
    labelled: bool = Field(False, description="Only those that a person has labelled.")

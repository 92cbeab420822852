from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from app.audit.schemas import Failure
from app.files.limits import MAX_ROWS
from app.judgments.schemas import Judgment, Status
from app.web.fields import Name, RequestModel, Text

Format = Literal["jsonl", "csv"]


class BatchOptions(RequestModel):
    policy: Name | None = Field(None, description="For the rows that name none.")
    encoding: Name | None = Field(None, description="Of a text file, where it cannot be told.")
    column: list[Text] = Field(
        [], max_length=100, description="`COLUMN=FIELD`, or `COLUMN=` to leave one out."
    )


class BatchRequest(RequestModel):
    # Each is validated by itself, so that a bad one is that row's error and not the batch's.
    items: list[dict[str, Any]] = Field(min_length=1, max_length=MAX_ROWS)
    policy: Name | None = None


class Progress(BaseModel):
    """Rows by status."""

    model_config = {"json_schema_serialization_defaults_required": True}

    pending: int = 0
    completed: int = 0
    failed: int = 0
    invalid: int = Field(0, description="Rows that could not be accepted, and so have no judgment.")
    erased: int = 0


class Batch(BaseModel):
    id: UUID
    status: Literal["pending", "completed", "cancelled", "erased"] = Field(
        description="`completed` means that no row is pending. Some may have failed."
    )
    total: int
    progress: Progress
    notes: list[str] = Field(
        description="What the file held that was passed over, such as an unknown column."
    )
    created_at: datetime


class BatchResult(BaseModel):
    """One row, as one line of the results."""

    index: int = Field(description="From 0, in the input's order.")
    sheet: str | None
    row: int = Field(description="From 1, as the file numbers it.")
    status: Status | Literal["invalid"]
    error: Failure | None = Field(
        description="Why it is invalid or failed. On a pending row, why its last try failed."
    )
    judgment: Judgment | None

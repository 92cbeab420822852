from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from app.audit.schemas import Failure
from app.calibrating.model import Method, Validation
from app.estimates.history import Event
from app.web.fields import Name, RequestModel

DEFAULT_REVIEW_WIDTH = 50


class CalibrationRequest(RequestModel):
    policy: Name | None = Field(None, description="The default is the policy with the most labels.")
    review_width: float = Field(
        DEFAULT_REVIEW_WIDTH,
        ge=0,
        le=100,
        strict=True,
        description="An interval wider than this, in points of 100, flags `needs_review`.",
    )


class Change(BaseModel):
    event: Event
    created_at: datetime


class Calibration(BaseModel):
    id: UUID
    status: Literal["pending", "completed", "failed"]
    version: int = Field(description="Counts the calibrations of its judge version, from 1.")
    policy: str
    judge_version: str
    active: bool = Field(description="Whether new judgments by its judge version get `calibrated` from it.")
    reason: str | None = Field(description="Why it is active, or why not.")
    method: Method | None = Field(
        description="`line`: a rising line from the judge's percent. "
        "`mixed`: all signals, the question, and likeness to its labelled answers."
    )
    labels: int | None = Field(description="The labelled answers that it was fitted to.")
    erased_labels: int | None = Field(description="How many of them have been erased since.")
    validation: Validation | None
    review_width: float
    history: list[Change]
    failure: Failure | None
    created_at: datetime
    completed_at: datetime | None

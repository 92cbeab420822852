from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from app.judging.verdict import JudgeInfo


class Failure(BaseModel):
    """Why there is no result."""

    code: str
    message: str
    retryable: bool = Field(description="Whether a retry may work with nothing changed.")


class Usage(BaseModel):
    """Summed over all attempts."""

    calls: int = Field(description="Model calls made, failed tries included.")
    input_tokens: int
    output_tokens: int
    cost: float | None = Field(description="Null unless every call that used tokens has a known cost.")


class Attempt(BaseModel):
    """One run to a result or a failure."""

    number: int
    judge: JudgeInfo
    failure: Failure | None
    started_at: datetime
    finished_at: datetime


class Message(BaseModel):
    role: str
    content: str


class ModelCall(BaseModel):
    """One try at one model call. Its texts are null once erased."""

    attempt: int
    step: str
    model: str
    parameters: dict[str, Any] | None
    messages: list[Message] | None = Field(description="The prompt, as sent.")
    reply: str | None = Field(description="The raw reply. Null if none came.")
    http_status: int | None
    error_code: str | None = Field(description="Null if the reply was used.")
    error_message: str | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    cached: bool = Field(description="The reply came from the cache, and no request was sent.")
    started_at: datetime
    duration_ms: float


class Audit(BaseModel):
    attempts: list[Attempt]
    calls: list[ModelCall]

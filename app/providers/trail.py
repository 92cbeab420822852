"""The record of model calls that becomes a judgment's audit."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any


@dataclass
class Call:
    """One try at one model call, whether or not it worked."""

    step: str
    model: str
    messages: list[dict[str, str]]
    parameters: dict[str, Any]
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    duration_ms: float = 0.0
    reply: str | None = None
    """The body as it came, before any parsing."""
    http_status: int | None = None
    error_code: str | None = None
    error_message: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    cached: bool = False
    """The reply came from the cache, and no request was sent."""
    cache_key: str | None = None
    """Set once the reply has proved usable, if it may be used again."""


@dataclass
class Trail:
    """The calls of one attempt, in the order that they began."""

    calls: list[Call] = field(default_factory=list)
    fresh: bool = False
    """Every call must reach the model, as for a regrade or a repeated sample."""
    unseen: bool = False
    """Nothing like these calls has been made, so the cache is filled without being searched."""
    background: bool = False
    """Nobody is waiting live, so the calls leave half of a provider's capacity free."""

    def begin(self, call: Call) -> None:
        call.started_at = datetime.now(UTC)
        self.calls.append(call)

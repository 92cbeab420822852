"""Anthropic's Messages API."""

from typing import Any

from pydantic import BaseModel

from app.providers import wire
from app.providers.dialect import Dialect
from app.providers.failures import ProviderError, UnusableReplyError
from app.providers.profiles import TOO_LONG
from app.providers.prompt import Completion, Count, Prompt, Tokens
from app.providers.spec import ModelSpec

PATH = "/messages"


class _Block(BaseModel):
    type: str
    text: str = ""


class _Reply(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None


class _Usage(BaseModel):
    input_tokens: Count
    output_tokens: Count
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


def request(spec: ModelSpec, dialect: Dialect, prompt: Prompt, room: int) -> dict[str, Any]:
    blocks: list[dict[str, Any]] = [
        {"type": "text", "text": prompt.shared, "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": prompt.own},
    ]
    body: dict[str, Any] = {
        "model": spec.model,
        "max_tokens": room,
        "system": prompt.system,
        "messages": [{"role": "user", "content": [block for block in blocks if block["text"]]}],
    }
    if prompt.schema and dialect.output == "schema":
        body["output_config"] = {"format": {"type": "json_schema", "schema": prompt.schema}}
    return body


def tokens(body: Any) -> Tokens | None:
    usage = wire.optional(_Usage, body.get("usage")) if isinstance(body, dict) else None
    if usage is None:
        return None
    # Here `input_tokens` leaves out whatever touched the cache.
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    return Tokens(usage.input_tokens + read + written, usage.output_tokens, read, written)


def completion(body: Any) -> Completion:
    reply = wire.envelope(_Reply, body)
    match reply.stop_reason:
        case "end_turn" | "stop_sequence":
            return Completion("".join(block.text for block in reply.content if block.type == "text"))
        case "max_tokens":
            raise wire.CutShortError
        case "refusal":
            raise wire.refused()
        case "model_context_window_exceeded":
            raise ProviderError(TOO_LONG, "The reply ran past the model's context.", retryable=False)
    raise UnusableReplyError(f"it ended with {reply.stop_reason!r:.60}")

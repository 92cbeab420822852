"""OpenAI's chat completions, which most providers speak."""

from typing import Any

from pydantic import BaseModel, Field

from app.providers import wire
from app.providers.dialect import Dialect
from app.providers.failures import UNAVAILABLE, ProviderError
from app.providers.prompt import Completion, Count, Prompt, Token, Tokens
from app.providers.spec import ModelSpec

PATH = "/chat/completions"

_FILTERED = {"content_filter", "sensitive"}
_INTERRUPTED = {"insufficient_system_resource", "aborted", "abort", "network_error", "error"}


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    logprobs: Any = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1, max_length=1)


class _Logprobs(BaseModel):
    content: list[Token]


class _Details(BaseModel):
    cached_tokens: Count | None = None
    cache_write_tokens: Count | None = None


class _Usage(BaseModel):
    prompt_tokens: Count
    completion_tokens: Count | None = None
    prompt_tokens_details: _Details | None = None
    prompt_cache_hit_tokens: Count | None = None
    cost: float | None = Field(None, ge=0, lt=1e9)


def request(spec: ModelSpec, dialect: Dialect, prompt: Prompt, room: int) -> dict[str, Any]:
    profile = spec.profile
    body: dict[str, Any] = {"model": spec.model, "messages": prompt.messages, **profile.body}
    if dialect.token_field:
        body[dialect.token_field] = room
    if profile.max_temperature is not None:
        temperature = min(prompt.temperature, profile.max_temperature)
        body |= {"temperature": temperature} if temperature else profile.greedy
    if prompt.logprobs and profile.top_logprobs:
        body |= {"logprobs": True, "top_logprobs": profile.top_logprobs}
    if prompt.schema and dialect.output == "schema":
        described = {"name": prompt.step, "schema": prompt.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": described}
    elif prompt.schema and dialect.output == "json":
        body["response_format"] = {"type": "json_object"}
    return body


def tokens(body: Any) -> Tokens | None:
    usage = wire.optional(_Usage, body.get("usage")) if isinstance(body, dict) else None
    if usage is None:
        return None
    details = usage.prompt_tokens_details or _Details()
    return Tokens(
        input=usage.prompt_tokens,
        output=usage.completion_tokens or 0,
        cache_read=details.cached_tokens or usage.prompt_cache_hit_tokens or 0,
        cache_write=details.cache_write_tokens or 0,
        cost=usage.cost,
    )


def completion(body: Any) -> Completion:
    choice = wire.envelope(_Reply, body).choices[0]
    if choice.finish_reason == "length":
        raise wire.CutShortError
    if choice.finish_reason in _FILTERED:
        raise wire.filtered()
    if choice.finish_reason in _INTERRUPTED:
        raise ProviderError(UNAVAILABLE, f"The provider broke off: {choice.finish_reason}.", retryable=True)
    if choice.message.refusal:
        raise wire.refused()
    content = choice.message.content or ""
    text = content if isinstance(content, str) else "".join(p.text for p in content if p.type == "text")
    logprobs = wire.optional(_Logprobs, choice.logprobs) if choice.logprobs else None
    return Completion(text, logprobs.content if logprobs else None)

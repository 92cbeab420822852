"""How providers differ, as data. A profile is a first guess: a model that refuses a parameter corrects it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Output = Literal["schema", "json", "text"]
TokenField = Literal["max_tokens", "max_completion_tokens"]

NO_BALANCE = "provider_balance"
FILTERED = "content_filtered"
THROTTLED = "provider_rate_limited"
TOO_LONG = "context_too_long"


@dataclass(frozen=True)
class Profile:
    base_url: str | None = None
    bare_path: str = ""
    """Appended to a base URL that has no path. `{model}` stands for the model's name."""
    wire: Literal["openai", "anthropic"] = "openai"
    key_header: str = "Authorization"
    headers: Mapping[str, str] = field(default_factory=dict)
    output: Output = "schema"
    token_field: TokenField = "max_tokens"
    max_temperature: float | None = 2.0
    """None where the provider takes no temperature."""
    greedy: Mapping[str, Any] = field(default_factory=lambda: {"temperature": 0})
    """How to ask for no sampling."""
    top_logprobs: int = 20
    body: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of every chat request."""
    embedding_batch: int = 10
    """0 where the provider has no embeddings."""
    embedding_bytes: int = 6000
    """The most UTF-8 in one input. Some servers cut a longer one without notice, and others refuse it."""
    shortest_cut: int | None = None
    """Set where a long prompt is cut without notice: the fewest tokens that a cut can leave."""
    errors: Mapping[str, str] = field(default_factory=dict)
    """The provider's own error codes and types, each with our failure code. These outrank the status."""


def _meaning(code: str, *theirs: str) -> dict[str, str]:
    return dict.fromkeys(theirs, code)


_OPENAI_ERRORS = {
    **_meaning(
        NO_BALANCE,
        "insufficient_quota",
        "credit_balance_exhausted",
        "organization_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
    ),
    "content_filter": FILTERED,
    "context_length_exceeded": TOO_LONG,
}
_QWEN_ERRORS = {
    **_meaning(NO_BALANCE, "Arrearage", "PrepaidBillOverdue", "PostpaidBillOverdue"),
    **_meaning(FILTERED, "data_inspection_failed", "DataInspectionFailed"),
    # The code that means an empty balance at OpenAI is a tokens-a-minute throttle here.
    **_meaning(THROTTLED, "insufficient_quota", "Throttling.AllocationQuota"),
}
_ZHIPU_ERRORS = {**_meaning(NO_BALANCE, "1113", "1304", "1308", "1310"), "1261": TOO_LONG, "1301": FILTERED}
_MOONSHOT_ERRORS = {"exceeded_current_quota_error": NO_BALANCE, "content_filter": FILTERED}
_LLAMA_ERRORS = {"exceed_context_size_error": TOO_LONG}
_NO_THINKING = {"thinking": {"type": "disabled"}}

PROFILES: dict[str, Profile] = {
    # Any of the others may be behind a bare URL. Where two disagree on a code, OpenAI's reading wins.
    "generic": Profile(
        shortest_cut=1000,
        errors=_QWEN_ERRORS | _ZHIPU_ERRORS | _MOONSHOT_ERRORS | _LLAMA_ERRORS | _OPENAI_ERRORS,
    ),
    "openai": Profile(
        base_url="https://api.openai.com/v1",
        token_field="max_completion_tokens",
        body={"store": False},
        embedding_batch=2048,
        errors=_OPENAI_ERRORS,
    ),
    "azure": Profile(
        bare_path="/openai/deployments/{model}?api-version=2024-10-21",
        key_header="api-key",
        token_field="max_completion_tokens",
        embedding_batch=16,
        errors=_OPENAI_ERRORS,
    ),
    "anthropic": Profile(
        base_url="https://api.anthropic.com/v1",
        bare_path="/v1",
        wire="anthropic",
        headers={"anthropic-version": "2026-10-21"},
        max_temperature=None,
        top_logprobs=0,
        embedding_batch=0,
        errors={"enforced_spend_limit_reached": NO_BALANCE},
    ),
    "deepseek": Profile(
        base_url="https://api.deepseek.com", output="json", body=_NO_THINKING, embedding_batch=0
    ),
    "qwen": Profile(
        base_url="https://dashscope.aliyuncs.com/compatible-mode/v1",
        output="json",
        max_temperature=1.99,
        top_logprobs=5,
        body={"enable_thinking": False},
        errors=_QWEN_ERRORS,
    ),
    "zhipu": Profile(
        base_url="https://open.bigmodel.cn/api/paas/v4",
        output="json",
        max_temperature=0.99,
        greedy={"do_sample": False},
        top_logprobs=0,
        body=_NO_THINKING,
        embedding_batch=64,
        errors=_ZHIPU_ERRORS,
    ),
    "moonshot": Profile(
        base_url="https://api.moonshot.ai/v1",
        output="json",
        max_temperature=None,
        top_logprobs=0,
        body=_NO_THINKING,
        errors=_MOONSHOT_ERRORS,
    ),
    "gemini": Profile(
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        top_logprobs=0,
        embedding_batch=100,
    ),
    "openrouter": Profile(
        base_url="https://openrouter.ai/api/v1",
        # Without this, a parameter that the upstream model lacks is dropped in silence.
        body={"provider": {"require_parameters": True}},
    ),
    "vllm": Profile(base_url="http://localhost:8000/v1", bare_path="/v1"),
    "ollama": Profile(
        base_url="http://localhost:11434/v1", bare_path="/v1", shortest_cut=1, embedding_bytes=1400
    ),
    "llama.cpp": Profile(
        base_url="http://localhost:8080/v1",
        bare_path="/v1",
        body={"chat_template_kwargs": {"enable_thinking": False}},
        embedding_bytes=1400,
        errors=_LLAMA_ERRORS,
    ),
}

"""What each provider refuses, and how it says that it is out of money or busy."""

import json
from dataclasses import dataclass, field

from tests.support.provider import Raw, completion, error

_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern")


def objects(node):
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from objects(child)


def is_strict(schema):
    for node in objects(schema):
        if node.get("type") == "object" and (
            node.get("additionalProperties") is not False or set(node["required"]) != set(node["properties"])
        ):
            return False
        if ("$ref" in node and len(node) > 1) or any(bound in node for bound in _BOUNDS):
            return False
    return schema["type"] == "object"


def format_of(asked):
    return asked.body.get("response_format", {}).get("type")


def strict_schema(asked):
    return format_of(asked) != "json_schema" or is_strict(
        asked.body["response_format"]["json_schema"]["schema"]
    )


def json_mode_only(asked):
    return format_of(asked) in {None, "json_object"} and "json" in asked.text.lower()


def without(*names):
    return lambda asked: asked.body.keys().isdisjoint(names)


def anthropic_message(content):
    text = content if isinstance(content, str) else json.dumps(content)
    blocks = [{"type": "thinking", "thinking": '{"score":5}'}, {"type": "text", "text": text}]
    usage = {
        "input_tokens": 10,
        "cache_read_input_tokens": 90,
        "cache_creation_input_tokens": None,
        "output_tokens": 20,
    }
    return Raw({"content": blocks, "stop_reason": "end_turn", "usage": usage})


def anthropic_request(asked):
    schema = asked.body.get("output_config", {}).get("format", {}).get("schema")
    return (
        asked.body.keys() - {"output_config"} == {"model", "max_tokens", "system", "messages"}
        and [message["role"] for message in asked.body["messages"]] == ["user"]
        and all(block["text"] for block in asked.body["messages"][0]["content"])
        and (schema is None or is_strict(schema))
        and asked.headers["anthropic-version"] == "2026-10-21"
        and "x-api-key" not in asked.headers
    )


@dataclass
class Fake:
    demands: list
    """Each is true of a request that the provider takes."""
    final: list
    """(reply, our code) for errors that no retry helps."""
    passing: list = field(default_factory=list)
    """Errors that a retry does help."""
    base: str = "/v1"
    path: str = "/v1/chat/completions"
    key: tuple = ("authorization", "Bearer the-key")
    wrap: object = completion

    def objection(self, asked):
        taken = asked.path == self.path and asked.headers.get(self.key[0]) == self.key[1]
        return None if taken and all(demand(asked) for demand in self.demands) else error(403, "Not taken.")


_SOON = {"retry-after-ms": "1"}
_OPENAI = [strict_schema, without("max_tokens", "n", "thinking", "enable_thinking")]
_GEMINI_FIELDS = {"model", "messages", "max_tokens", "temperature", "response_format"}

FAKES = {
    "generic": Fake([strict_schema], [(error(402), "provider_balance")], [error(500), error(408)]),
    "openai": Fake(
        [*_OPENAI, lambda asked: asked.body["store"] is False],
        [
            (error(429, type="insufficient_quota"), "provider_balance"),
            (error(429, code="project_spend_limit_exceeded"), "provider_balance"),
        ],
        [error(429, headers=_SOON, code="rate_limit_exceeded")],
    ),
    "azure": Fake(
        [*_OPENAI, lambda asked: "api-version" in asked.query],
        [(error(400, code="content_filter"), "content_filtered")],
        [error(429, headers=_SOON)],
        base="",
        path="/openai/deployments/scripted/chat/completions",
        key=("api-key", "the-key"),
    ),
    "anthropic": Fake(
        [anthropic_request],
        [
            (error(429, details={"error_code": "enforced_spend_limit_reached"}), "provider_balance"),
            (Raw({"content": [], "stop_reason": "model_context_window_exceeded"}), "context_too_long"),
        ],
        [
            error(529, type="overloaded_error"),
            Raw({"content": [], "stop_reason": "schema_enforcement_failed"}),
        ],
        path="/v1/messages",
        wrap=anthropic_message,
    ),
    "deepseek": Fake(
        [
            json_mode_only,
            without("max_completion_tokens"),
            lambda asked: asked.body["thinking"] == {"type": "disabled"},
        ],
        [(error(402), "provider_balance"), (error(422), "provider_rejected")],
        [completion(""), completion("{", "aborted")],
    ),
    "qwen": Fake(
        [
            json_mode_only,
            lambda asked: asked.body["enable_thinking"] is False and asked.body.get("top_logprobs", 0) <= 5,
        ],
        [
            (error(400, code="Arrearage"), "provider_balance"),
            (error(400, code="data_inspection_failed"), "content_filtered"),
        ],
        [error(429, headers=_SOON, code="insufficient_quota")],
    ),
    "zhipu": Fake(
        [json_mode_only, without("logprobs"), lambda asked: 0 < asked.body.get("temperature", 0.5) < 1],
        [(error(429, code="1113"), "provider_balance"), (error(400, code="1301"), "content_filtered")],
        [error(429, headers=_SOON, code="1302"), "Plain prose."],
        base="/api/paas/v4",
        path="/api/paas/v4/chat/completions",
    ),
    "moonshot": Fake(
        [json_mode_only, without("temperature", "top_p", "n")],
        [
            (error(429, type="exceeded_current_quota_error"), "provider_balance"),
            (error(400, type="content_filter"), "content_filtered"),
        ],
        [error(429, headers=_SOON, type="engine_overloaded_error")],
    ),
    "gemini": Fake(
        [lambda asked: asked.body.keys() <= _GEMINI_FIELDS],
        [(Raw([{"error": {"code": 429, "message": "Quota: RequestsPerDay"}}], 429), "provider_balance")],
        [Raw([{"error": {"code": 503, "message": "Overloaded"}}], 503), completion("", "length")],
        base="/v1beta/openai/",
        path="/v1beta/openai/chat/completions",
    ),
    "openrouter": Fake(
        [lambda asked: asked.body["provider"] == {"require_parameters": True}],
        [(error(402), "provider_balance"), (error(200, code=403), "provider_rejected")],
        [error(402, headers=_SOON), Raw({"choices": [{"finish_reason": "error", "error": {"code": 502}}]})],
    ),
    "vllm": Fake(
        [lambda asked: asked.body.get("top_logprobs", 0) <= 20],
        [(error(400, "This model's maximum context length is 4096 tokens"), "context_too_long")],
        base="",
    ),
    "ollama": Fake(
        [lambda asked: {"max_tokens", "temperature"} <= asked.body.keys()],
        [(Raw({"error": "model not found"}, 404), "provider_rejected")],
        [error(503)],
        base="",
    ),
    "llama.cpp": Fake(
        [lambda asked: asked.body["chat_template_kwargs"]["enable_thinking"] is False, strict_schema],
        [
            (error(400, type="exceed_context_size_error"), "context_too_long"),
            (error(501), "provider_rejected"),
        ],
        [error(503, type="unavailable_error")],
        base="",
    ),
}

"""The optional parts of a request that a model takes, and how to do without one that it refuses."""

import re
from dataclasses import dataclass, replace
from typing import Any

from app.providers.profiles import Output, TokenField
from app.providers.spec import ModelSpec

_OUTPUTS: tuple[Output, ...] = ("schema", "json", "text")
_OUTPUT_WORDS = re.compile(r"response.?format|output_config|schema|json.?(?:object|mode)|structured.output")
# OpenRouter's way of saying that some parameter is unsupported, without saying which.
_UNNAMED = "can handle the requested parameters"


@dataclass(frozen=True)
class Dialect:
    output: Output
    token_field: TokenField | None
    dropped: frozenset[str] = frozenset()

    @classmethod
    def of(cls, spec: ModelSpec) -> "Dialect":
        return cls(spec.output or spec.profile.output, spec.profile.token_field)

    def trim(self, body: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in body.items() if name not in self.dropped}

    def after(self, complaint: str, sent: dict[str, Any]) -> "Dialect | None":
        """The dialect to resend in, or None if the complaint names nothing that was sent and can go."""
        complaint = complaint.lower()
        unnamed = _UNNAMED in complaint
        if "logprobs" in sent and ("logprob" in complaint or unnamed):
            return self._without("logprobs", "top_logprobs")
        if self.token_field in sent and re.search("max_(?:completion_)?tokens", complaint):
            if (
                "max_tokens" in complaint
                and "max_completion_tokens" in complaint
                and self.token_field == "max_tokens"
            ):
                return replace(self, token_field="max_completion_tokens")._without("max_tokens")
            if self.token_field == "max_completion_tokens" and "max_tokens" not in self.dropped:
                return replace(self, token_field="max_tokens")._without("max_completion_tokens")
            return replace(self, token_field=None)
        if "temperature" in sent and ("temperature" in complaint or unnamed):
            return self._without("temperature")
        if not {"response_format", "output_config"}.isdisjoint(sent) and (
            unnamed or _OUTPUT_WORDS.search(complaint)
        ):
            return replace(self, output=_OUTPUTS[min(_OUTPUTS.index(self.output) + 1, len(_OUTPUTS) - 1)])
        named = [
            name
            for name in sent
            if name not in _ESSENTIAL and re.search(rf"\b{re.escape(name)}\b", complaint)
        ]
        return self._without(*named) if named else None

    def merged(self, other: "Dialect") -> "Dialect":
        """All that two calls have learnt."""
        dropped = self.dropped | other.dropped
        fields = [field for field in (other.token_field, self.token_field) if field not in dropped]
        token_field = fields[0] if fields and None not in fields else None
        return Dialect(max(self.output, other.output, key=_OUTPUTS.index), token_field, dropped)

    def _without(self, *names: str) -> "Dialect":
        return replace(self, dropped=self.dropped | set(names))


# `provider` is OpenRouter's routing, and also a word in most of its errors.
_ESSENTIAL = frozenset({"model", "messages", "system", "provider"})

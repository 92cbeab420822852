"""What goes to a chat model and what comes back, whatever the wire."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field

_TOKEN = re.compile(r"[A-Za-z]+|\d{1,3}|[^\x00-\x7f]{1,2}|[!-/:-@\[-`{-~]+")

Count = Annotated[int, Field(ge=0, lt=2**31)]


@dataclass(frozen=True)
class Prompt:
    """One step's messages. `shared` is the same for all answers to a question, so providers can cache it."""

    step: str
    system: str
    shared: str
    own: str
    schema: dict[str, Any] | None = None
    """None for a reply in plain text."""
    temperature: float = 0
    logprobs: bool = False
    extra_tokens: int = 0
    """Room beyond the model's `max_tokens`, for a reply that grows with its input."""

    @property
    def messages(self) -> list[dict[str, str]]:
        user = "\n".join(filter(None, (self.shared, self.own)))
        return [{"role": "system", "content": self.system}, {"role": "user", "content": user}]


def fewest_tokens(*texts: str) -> int:
    """A low estimate that needs no tokenizer: a word, or two Chinese characters, to a token."""
    return sum(len(_TOKEN.findall(text)) for text in texts)


class Alternative(BaseModel):
    token: str
    logprob: float


class Token(Alternative):
    bytes: list[Annotated[int, Field(ge=0, le=255)]] | None = None
    top_logprobs: list[Alternative] | None = None


@dataclass(frozen=True)
class Tokens:
    """`input` includes the tokens read from and written to the provider's prompt cache."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0
    cost: float | None = None
    """Where the provider states it."""


@dataclass(frozen=True)
class Completion:
    text: str
    logprobs: list[Token] | None = None

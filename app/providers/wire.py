"""What the two wire formats have in common."""

from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from app.providers.dialect import Dialect
from app.providers.failures import ProviderError, UnusableReplyError
from app.providers.profiles import FILTERED
from app.providers.prompt import Completion, Prompt, Tokens
from app.providers.spec import ModelSpec

Shape = TypeVar("Shape", bound=BaseModel)


class Wire(Protocol):
    PATH: str

    def request(self, spec: ModelSpec, dialect: Dialect, prompt: Prompt, room: int) -> dict[str, Any]: ...

    def tokens(self, body: Any) -> Tokens | None:
        """The usage, which counts even where the reply is of no use."""

    def completion(self, body: Any) -> Completion:
        """The finished reply, or a `ProviderError`."""


class CutShortError(UnusableReplyError):
    def __init__(self) -> None:
        super().__init__("it was cut off at the token limit", "reply_truncated")


def filtered() -> ProviderError:
    return ProviderError(FILTERED, "The provider's content filter stopped the reply.", retryable=False)


def refused() -> UnusableReplyError:
    return UnusableReplyError("the model declined to answer", "model_refused")


def fault_of(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, first['loc'])) or 'the whole'}: {first['msg']}"


def envelope(shape: type[Shape], body: Any) -> Shape:
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        raise UnusableReplyError(f"the body has an unknown shape ({fault_of(error)})") from None


def optional(shape: type[Shape], body: Any) -> Shape | None:
    """A part that a verdict can do without."""
    try:
        return shape.model_validate(body)
    except ValidationError:
        return None

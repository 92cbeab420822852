"""Asking a chat model until its reply can be read, or the tries run out."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from pydantic_core import from_json, to_json

from app.providers import anthropic_wire, openai_wire
from app.providers.dialect import Dialect
from app.providers.endpoint import Endpoint
from app.providers.failures import ProviderError, RefusalError, UnusableReplyError
from app.providers.pricing import charge
from app.providers.prompt import Completion, Prompt, fewest_tokens
from app.providers.spec import ModelSpec
from app.providers.throttle import Traffic
from app.providers.trail import Call, Trail
from app.providers.wire import CutShortError, Wire

T = TypeVar("T")

_WIRES: dict[str, Wire] = {"openai": openai_wire, "anthropic": anthropic_wire}
_MORE_ROOM = 4
_SHORTEST_CONTEXT = 1500  # No server cuts a prompt shorter than this.
_CUT_SHARE = 0.7


class ReplyCache(Protocol):
    """Finds replies. They are put there with the audit, from the calls that have a `cache_key`."""

    async def get(self, key: str) -> str | None: ...


class ChatModel:
    def __init__(
        self, spec: ModelSpec, traffic: Traffic | None = None, cache: ReplyCache | None = None
    ) -> None:
        self.spec = spec
        self.dialect = Dialect.of(spec)
        self._wire = _WIRES[spec.profile.wire]
        self._endpoint = Endpoint(spec, self._wire.PATH, traffic or Traffic())
        self._cache = cache
        self._address = str(spec.url(self._wire.PATH))

    @property
    def fingerprint(self) -> str:
        """What makes this the same judge. A new address or key does not make it another."""
        return to_json([self.spec.provider, self.spec.model, self.spec.body]).decode()

    async def aclose(self) -> None:
        await self._endpoint.aclose()

    async def complete(self, prompt: Prompt, read: Callable[[Completion], T], trail: Trail) -> T:
        """What `read` makes of the reply. It raises `UnusableReplyError` to have the model asked again."""
        room = self.spec.max_tokens + prompt.extra_tokens
        key = None
        # A reply drawn at a temperature is a sample, and two samples must be two draws.
        if self._cache and not trail.fresh and not prompt.temperature:
            body = self._request(Dialect.of(self.spec), prompt, room)
            key = hashlib.sha256(to_json([self._address, body])).hexdigest()
            if not trail.unseen and (reply := await self._cache.get(key)):
                result = read(self._wire.completion(from_json(reply)))
                trail.begin(replace(self._call(prompt, body), reply=reply, cached=True, cost=0.0))
                return result
        asked, widened = prompt, False

        async def attempt() -> T:
            nonlocal asked, room, widened
            try:
                return await self._negotiate(asked, room, read, trail, key)
            except CutShortError as error:
                error.retryable, widened, room = not widened, True, room * _MORE_ROOM
                raise
            except UnusableReplyError as error:
                # Without the note, a model at temperature 0 would make the same mistake again.
                asked = replace(prompt, own=f"{prompt.own}\nYour last reply was unusable: {error.fault}.")
                raise

        return await self._endpoint.retrying(attempt)

    async def _negotiate(
        self, prompt: Prompt, room: int, read: Callable[[Completion], T], trail: Trail, key: str | None
    ) -> T:
        """One try, resent for as long as each refusal names a parameter that can go."""
        dialect = self.dialect
        tokens = 2 * _fewest_tokens(prompt) + room if self.spec.tokens_per_minute else 0
        body = self._request(dialect, prompt, room)
        while True:
            call = self._call(prompt, body)
            try:
                async with self._endpoint.exchange(body, call, trail, tokens) as reply:
                    # Remembered only now, so that a refusal with some other cause teaches nothing.
                    self.dialect = self.dialect.merged(dialect)
                    charge(call, self._wire.tokens(reply), self.spec.price)
                    self._refuse_cut_prompt(call, prompt)
                    result = read(self._wire.completion(reply))
                    call.cache_key = key
                    return result
            except RefusalError as refusal:
                simpler = dialect.after(refusal.complaint, body)
                resend = simpler and self._request(simpler, prompt, room)
                if not simpler or not resend or resend == body:
                    raise
                dialect, body = simpler, resend

    def _request(self, dialect: Dialect, prompt: Prompt, room: int) -> dict[str, Any]:
        return dialect.trim(self._wire.request(self.spec, dialect, prompt, room) | self.spec.body)

    def _call(self, prompt: Prompt, body: dict[str, Any]) -> Call:
        parameters = {
            name: value for name, value in body.items() if name not in {"model", "messages", "system"}
        }
        return Call(prompt.step, self.spec.model, prompt.messages, parameters)

    def _refuse_cut_prompt(self, call: Call, prompt: Prompt) -> None:
        shortest, read = self.spec.profile.shortest_cut, call.input_tokens
        if not (shortest and read and read >= shortest):
            return
        if (least := _fewest_tokens(prompt)) > _SHORTEST_CONTEXT and read < least * _CUT_SHARE:
            raise ProviderError(
                "prompt_truncated",
                f"The server read only {read} tokens of a prompt of at least {least}. "
                "Raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH).",
                retryable=False,
            )


def _fewest_tokens(prompt: Prompt) -> int:
    return fewest_tokens(prompt.system, prompt.shared, prompt.own)

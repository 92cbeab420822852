"""A chat model with the prompts: one call for one step."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from app.errors import JudgeError
from app.judging.prompts import Prompts
from app.judging.question import Case, Language
from app.providers import structured
from app.providers.chat import ChatModel
from app.providers.prompt import Completion, Prompt
from app.providers.structured import Reply
from app.providers.trail import Trail

T = TypeVar("T")
Shape = TypeVar("Shape", bound=Reply)


@dataclass(frozen=True)
class Llm:
    chat: ChatModel
    prompts: Prompts
    temperature: float = 0

    def prompt(self, step: str, language: Language, **values: Any) -> Prompt:
        return replace(self.prompts.render(step, language, **values), temperature=self.temperature)

    def prompt_on(self, step: str, case: Case, **values: Any) -> Prompt:
        """The prompt of a step that looks at an answer."""
        shown: dict[str, Any] = vars(case) | {"exemplar": case.exemplar} | values
        return self.prompt(step, **shown)

    async def ask(self, prompt: Prompt, shape: type[Shape], trail: Trail, *, extra_tokens: int = 0) -> Shape:
        """The reply, validated against `shape` whether or not the provider enforced it."""
        return await self.ask_with(prompt, shape, lambda reply, _: reply, trail, extra_tokens=extra_tokens)

    async def ask_with(
        self,
        prompt: Prompt,
        shape: type[Shape],
        use: Callable[[Shape, Completion], T],
        trail: Trail,
        *,
        extra_tokens: int = 0,
    ) -> T:
        """What `use` makes of the validated reply and the completion that it came in."""
        return await self.chat.complete(
            replace(prompt, schema=structured.schema_of(shape), extra_tokens=extra_tokens),
            lambda completion: use(structured.read(shape, completion.text, prompt.own), completion),
            trail,
        )


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Run side by side and to the end, so that the audit is whole. Any failure fails all; a final one leads."""
    if len(work) == 1:
        return [await work[0]]
    results = await asyncio.gather(*work, return_exceptions=True)
    if failures := [result for result in results if isinstance(result, BaseException)]:
        raise min(failures, key=lambda error: isinstance(error, JudgeError) and error.retryable)
    return results

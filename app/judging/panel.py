"""The models that this installation has, and those of them that sit for one policy."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from app.judging.judge import Judge
from app.judging.llm import Llm
from app.judging.llm_judge import LlmJudge
from app.judging.once import Once
from app.judging.prompts import Prompts
from app.judging.rubrics import Rubrics
from app.providers.chat import ChatModel
from app.providers.trail import Trail

DEFAULT_MODEL = "default"


class Embedder(Protocol):
    @property
    def model(self) -> str: ...

    @property
    def ready(self) -> bool: ...

    async def load(self) -> None: ...

    async def aclose(self) -> None: ...

    async def embed(self, texts: Sequence[str], trail: Trail) -> list[list[float]]:
        """One vector for each text, in order."""


@dataclass(frozen=True)
class Panel:
    lead: Judge
    """Does the work on the question, so that all the others are held to one rubric."""
    judges: tuple[Judge, ...]
    """One for each verdict: every model, once for each sample."""
    configured: Mapping[str, Llm]
    """Every chat model of the installation, by name."""
    once: Once

    @property
    def rubrics(self) -> Rubrics:
        return Rubrics(self.lead, self.once)

    @property
    def llm(self) -> Llm:
        """The lead's model. Only a policy that `needs_llm` may ask."""
        return _llm_of(self.lead)

    @property
    def llms(self) -> list[Llm]:
        return [_llm_of(judge) for judge in self.judges]


def _llm_of(judge: Judge) -> Llm:
    assert isinstance(judge, LlmJudge)
    return judge.llm


@dataclass(frozen=True)
class Roster:
    """Exactly one of `local` and the chat model named `default` is there."""

    chats: Mapping[str, ChatModel]
    prompts: Prompts
    local: Judge | None = None
    embedder: Embedder | None = None

    @property
    def ready(self) -> bool:
        return all(part.ready for part in self._loadable)

    async def load(self) -> None:
        for part in self._loadable:
            await part.load()

    async def aclose(self) -> None:
        await asyncio.gather(*(part.aclose() for part in (*self._loadable, *self.chats.values())))

    def panel(
        self,
        once: Once,
        models: Sequence[str] = (),
        samples: int = 1,
        temperature: float = 0,
        prompts: Path | None = None,
    ) -> Panel:
        templates = self.prompts.overlaid(prompts) if prompts else self.prompts
        configured = {name: Llm(chat, templates) for name, chat in self.chats.items()}
        if self.local and not models:
            return Panel(self.local, (self.local,), configured, once)
        seated = [configured[name] for name in models or [DEFAULT_MODEL]]
        drawn = [replace(llm, temperature=temperature) for llm in seated] * samples if samples > 1 else seated
        return Panel(LlmJudge(seated[0]), tuple(map(LlmJudge, drawn)), configured, once)

    @property
    def _loadable(self) -> list[Judge | Embedder]:
        return [part for part in (self.local, self.embedder) if part]

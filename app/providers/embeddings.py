"""Embeddings from a provider, in OpenAI's format."""

import asyncio
import math
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field

from app.providers import openai_wire, wire
from app.providers.endpoint import Endpoint
from app.providers.failures import UnusableReplyError
from app.providers.pricing import charge
from app.providers.prompt import fewest_tokens
from app.providers.spec import ModelSpec
from app.providers.throttle import Traffic
from app.providers.trail import Call, Trail


class _Embedding(BaseModel):
    index: int | None = None
    embedding: list[Annotated[float, Field(gt=-1e30, lt=1e30, strict=True)]]


class _Reply(BaseModel):
    data: list[_Embedding]


class ProviderEmbedder:
    ready = True

    def __init__(self, spec: ModelSpec, traffic: Traffic) -> None:
        self.model = spec.model
        self._spec = spec
        self._endpoint = Endpoint(spec, "/embeddings", traffic)

    async def load(self) -> None:
        """Nothing runs in this process."""

    async def aclose(self) -> None:
        await self._endpoint.aclose()

    async def embed(self, texts: Sequence[str], trail: Trail) -> list[list[float]]:
        """A text that is too long for one input is embedded in pieces, and their vectors averaged."""
        profile = self._spec.profile
        split = [_pieces(text, profile.embedding_bytes) for text in texts]
        inputs = [piece for pieces in split for piece in pieces]
        batches = [
            inputs[at : at + profile.embedding_batch] for at in range(0, len(inputs), profile.embedding_batch)
        ]
        vectors: list[list[float]] = []
        for reply in await asyncio.gather(*(self._batch(b, trail) for b in batches), return_exceptions=True):
            if isinstance(reply, BaseException):
                raise reply
            vectors += reply
        if len(set(map(len, vectors))) > 1:
            raise UnusableReplyError("its vectors differ in size")
        remaining = iter(vectors)
        return [_mean([next(remaining) for _ in pieces]) for pieces in split]

    async def _batch(self, inputs: list[str], trail: Trail) -> list[list[float]]:
        body = {"model": self.model, "input": inputs, **self._spec.body}

        async def attempt() -> list[list[float]]:
            call = Call(
                "embed", self.model, [{"role": "input", "content": text} for text in inputs], self._spec.body
            )
            async with self._endpoint.exchange(body, call, trail, 2 * fewest_tokens(*inputs)) as reply:
                charge(call, openai_wire.tokens(reply), self._spec.price)
                return _vectors(reply, len(inputs))

        return await self._endpoint.retrying(attempt)


def _pieces(text: str, most_bytes: int) -> list[str]:
    """Even pieces. Providers refuse an empty input."""
    if len(text.encode()) <= most_bytes:
        return [text or " "]
    return _pieces(text[: len(text) // 2], most_bytes) + _pieces(text[len(text) // 2 :], most_bytes)


def _vectors(body: Any, count: int) -> list[list[float]]:
    data = wire.envelope(_Reply, body).data
    by_index = {at if each.index is None else each.index: each.embedding for at, each in enumerate(data)}
    if len(data) != count or by_index.keys() != set(range(count)):
        raise UnusableReplyError(f"it does not hold one vector for each of the {count} inputs")
    if not all(math.hypot(*vector) > 1e-30 for vector in by_index.values()):
        raise UnusableReplyError("one of its vectors is empty or all zero")
    return [by_index[at] for at in range(count)]


def _mean(vectors: list[list[float]]) -> list[float]:
    return [sum(column) / len(vectors) for column in zip(*vectors, strict=True)]

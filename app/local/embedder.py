"""Embeddings from a model that runs inside this process."""

import asyncio
from collections.abc import Sequence
from itertools import islice

from app.local.audit import recorded
from app.local.passages import Text, pieces
from app.local.sentences import size
from app.local.vectors import Encoded
from app.local.worker import Model, Worker
from app.providers.trail import Trail


def _encoder(name: str) -> Model[str, Encoded]:
    from app.local.encoder import Encoder

    return Encoder(name)


class LocalEmbedder:
    """A text is read to its end, a sentence at a time; its embedding is the mean over all its tokens."""

    def __init__(self, model: str) -> None:
        self.model = model
        self.encoder = Worker(model, _encoder, lambda text: size(text) + 2)

    @property
    def ready(self) -> bool:
        return self.encoder.ready

    async def load(self) -> None:
        await self.encoder.load()

    async def aclose(self) -> None:
        self.encoder.close()

    async def embed(self, texts: Sequence[str], trail: Trail) -> list[list[float]]:
        """A vector of length 1 for each text, in order."""
        with recorded(trail, "embedding", self.model, [("input", text) for text in texts]):
            return [text.vector.tolist() for text in await self.read(texts)]

    async def read(self, texts: Sequence[str]) -> list[Text]:
        """Each text as sentences, with their terms and embeddings."""
        cut = await asyncio.to_thread(lambda: [(text, pieces(text)) for text in texts])
        encoded = iter(
            await self.encoder.run([text[start:end] for text, spans in cut for start, end in spans])
        )
        return await asyncio.to_thread(
            lambda: [Text.of(text, spans, list(islice(encoded, len(spans)))) for text, spans in cut]
        )

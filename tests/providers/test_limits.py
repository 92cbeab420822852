import asyncio
import time
from contextlib import aclosing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from app.errors import JudgeError
from app.providers.embeddings import ProviderEmbedder
from app.providers.failures import retry_after
from app.providers.spec import ModelSpec
from app.providers.throttle import Throttle, Traffic
from app.providers.trail import Trail
from tests.support.provider import Raw, embeddings, error

pytestmark = pytest.mark.anyio

WINDOW = 0.3


def throttle(**limits):
    return Throttle(ModelSpec(provider="vllm", model="m", **limits), Traffic(WINDOW))


async def windows_waited(throttle, calls, tokens=1, used=None, background=False):
    started, waited = time.monotonic(), []
    for _ in range(calls):
        async with throttle.turn(tokens, background=background) as settle:
            waited.append(time.monotonic() - started >= WINDOW)
            if used:
                await settle(used)
    return waited


async def test_requests_and_tokens_are_limited_by_the_window():
    assert (await windows_waited(throttle(requests_per_minute=2), 3))[-1]
    assert (await windows_waited(throttle(tokens_per_minute=100), 3, tokens=40))[-1]
    assert (await windows_waited(throttle(tokens_per_minute=100), 2, tokens=500))[-1]
    assert (await windows_waited(throttle(tokens_per_minute=100), 2, tokens=1, used=100))[-1]
    assert (await windows_waited(throttle(requests_per_minute=4), 3, background=True))[-1]


async def test_background_calls_leave_room_for_live_ones():
    limited, entered = throttle(concurrency=2), []

    async def call(background):
        async with limited.turn(1, background=background):
            entered.append(background)
            await asyncio.sleep(0.02)

    await asyncio.gather(*map(call, [True, True, True, False]))
    assert entered == [True, False, True, True]


def test_retry_after_in_each_spelling():
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    assert retry_after(httpx.Headers({"retry-after-ms": "250", "retry-after": "9"})) == 0.25
    assert 50 < retry_after(httpx.Headers({"retry-after": soon})) <= 100
    assert retry_after(httpx.Headers({"retry-after": "nan"})) is None


async def embed(provider, texts, name="generic"):
    async with aclosing(
        ProviderEmbedder(ModelSpec(provider=name, base_url=provider.url, model="e"), Traffic())
    ) as embedder:
        return await embedder.embed(texts, Trail())


async def test_embeddings_go_in_batches_of_ten_and_keep_their_order(provider):
    def reply(asked):
        inputs = asked.body["input"]
        data = embeddings([1, int(text)] for text in inputs).body["data"]
        return error(400, "batch size is invalid") if len(inputs) > 10 else Raw({"data": data[::-1]})

    provider.on("embed", reply)
    assert await embed(provider, [str(n) for n in range(25)], "qwen") == [[1, n] for n in range(25)]
    assert len(provider.requests) == 3


async def test_a_text_that_the_server_would_cut_is_embedded_in_pieces(provider):
    text = "a" * 2000 + "索" * 2000 + "z" * 2000
    (vector,) = await embed(provider, [text], "ollama")
    pieces = [piece for asked in provider.requests for piece in asked.body["input"]]
    assert (sum(map(len, pieces)), vector[0], vector[0] > 1) == (len(text), pytest.approx(vector[-1]), True)
    assert max(len(piece.encode()) for piece in pieces) <= 1400


@pytest.mark.parametrize("vectors", [[[1, 0]], [[1, 0], [0, 0]], [[1, 0], [1]], [[1, 0], [float("nan"), 1]]])
async def test_unusable_vectors_are_an_error(provider, vectors):
    provider.on("embed", embeddings(vectors))
    with pytest.raises(JudgeError, match="could not be used"):
        await embed(provider, ["a", "b"])

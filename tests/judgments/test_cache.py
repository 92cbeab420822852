import pytest

from app.audit.cache import DatabaseCache
from tests.support.provider import depth, error

pytestmark = pytest.mark.anyio


async def test_a_repeated_call_is_free_in_any_process_and_shows_in_the_audit(start, provider):
    first, second = await (await start()).judge(), await (api := await start()).judge()
    assert (second["score"], second["usage"]["calls"], len(provider.requests)) == (first["score"], 0, 3)
    assert [(call["cached"], bool(call["reply"])) for call in (await api.audit(second))["calls"]] == [
        (True, True)
    ] * 3


async def test_whatever_shapes_the_reply_is_in_the_key(start, api, provider):
    await api.judge()
    for other in (
        {"llm_model": "another"},
        {"llm_max_tokens": 999},
        {"llm_provider": "zhipu"},
        {"cache_days": 0},
    ):
        assert (await (await start(**other)).judge())["usage"]["calls"] == 3
    assert (await api.judge(language="zh"))["usage"]["calls"] == 3


async def test_a_regrade_asks_again(api):
    regraded = await api.post(f"/v1/judgments/{(await api.judge())['id']}/regrade")
    assert regraded.json()["usage"]["calls"] == 3


@pytest.mark.parametrize("failure", [error(401), "not JSON"])
async def test_a_retry_repeats_only_the_call_that_failed(api, provider, failure):
    provider.on("depth", failure)
    failed = await api.judge()
    provider.on("depth", depth())
    provider.requests.clear()
    assert (await api.post(f"/v1/judgments/{failed['id']}/retry")).json()["score"] == 2
    assert [asked.step for asked in provider.requests] == ["depth"]


async def test_replies_expire(api):
    await api.judge()
    await DatabaseCache(api.runtime.db, days=0).drop_expired()
    assert (await api.judge())["usage"]["calls"] == 3

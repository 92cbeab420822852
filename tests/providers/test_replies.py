"""What providers send, through the real HTTP client."""

import asyncio
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.api import ANSWER
from tests.support.processes import free_port
from tests.support.provider import Raw, completion, coverage, depth, error, mark, point

pytestmark = pytest.mark.anyio

GOOD = coverage(point("full", "speeds up"), point(), point()) | {"errors": []}
TEXT = json.dumps(GOOD)
FULL = TEXT.replace('"evidence": ""', '"evidence": "space"').replace('"none"', '"full"')


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{TEXT}\n```",
        f"<think>{FULL}</think>{TEXT}",
        f"Let me see. {FULL}</think>\n{TEXT}",
        f"Here it is: {TEXT} Hope that helps.",
        completion(TEXT, reasoning_content=FULL),
        completion([{"type": "reasoning", "text": FULL}, {"type": "text", "text": TEXT}]),
        Raw(b"\n\n\n" + json.dumps(completion(TEXT).body).encode()),
    ],
)
async def test_the_verdict_is_read_from_outside_fences_and_thinking(api, provider, reply):
    provider.on("fast", reply)
    assert (await api.judge(policy="fast"))["score"] == 1


async def test_no_unusable_reply_becomes_a_score(api, provider, no_backoff):
    cases = [
        (completion(None), "invalid_reply"),
        (completion(None, refusal="I cannot."), "model_refused"),
        (Raw({"error": {"code": 502, "message": "Upstream."}}), "provider_unavailable"),
        (completion(TEXT, "insufficient_system_resource"), "provider_unavailable"),
        (Raw(b"\n\n"), "invalid_reply"),
        (Raw(b"<html>\x00\xff</html>"), "invalid_reply"),
        (Raw({"choices": []}), "invalid_reply"),
        (coverage(point("full", "space"), point("full", "Well")) | {"errors": []}, "invalid_reply"),
        (coverage(*[point()] * 4) | {"errors": []}, "invalid_reply"),
        (TEXT.replace('"p2"', '"p1"'), "invalid_reply"),
        (TEXT.replace('"full"', '"excellent"'), "invalid_reply"),
        (f"{TEXT}\n{FULL}", "invalid_reply"),
        (TEXT[:-1], "invalid_reply"),
        (f"<think>{TEXT}", "invalid_reply"),
    ]
    for reply, code in cases:
        provider.on("fast", reply)
        judgment = await api.judge(policy="fast")
        assert (judgment["score"], judgment["failure"]["code"], judgment["usage"]["calls"]) == (
            None,
            code,
            3,
        ), reply
        assert [call["error_code"] for call in (await api.audit(judgment))["calls"]] == [code] * 3


@pytest.mark.parametrize("policy", ["g_eval", "rubric"])
async def test_a_score_off_the_scale_is_an_error(api, provider, policy):
    for score in (47, -1, float("nan"), True, "3", 2.5, None):
        provider.on(policy, mark(score, "space"))
        assert (await api.judge(policy=policy))["failure"]["code"] == "invalid_reply", score


async def test_a_cut_reply_gets_one_retry_with_more_room(api, provider):
    provider.on("fast", completion(TEXT[:40], "length"), GOOD, completion(TEXT, "length"))
    assert (await api.judge(policy="fast"))["score"] == 1
    first, second = (asked.body["max_tokens"] for asked in provider.requests)
    assert second > first
    judgment = await api.judge("Another.", policy="fast")
    assert (judgment["failure"]["code"], judgment["usage"]["calls"]) == ("reply_truncated", 2)


@pytest.mark.parametrize("refused", ["temperature", "max_tokens", "logprobs", "response_format"])
async def test_a_refused_parameter_is_dropped_and_remembered(api, provider, refused):
    provider.before = lambda asked: (
        error(400, f"{refused} is not supported") if refused in asked.body else None
    )
    assert (await api.judge(policy="g_eval"))["score"] == 4
    assert (await api.judge("Another.", policy="g_eval"))["usage"]["calls"] == 1


async def test_output_steps_down_one_rung_at_a_time(api, provider):
    provider.on(
        "fast", lambda asked: error(400, "Bad response_format") if "response_format" in asked.body else GOOD
    )
    assert (await api.judge(policy="fast"))["score"] == 1
    sent = [asked.body.get("response_format", {}).get("type") for asked in provider.requests]
    assert sent == ["json_schema", "json_object", None]


async def test_a_429_slows_every_call_to_that_provider(start, provider):
    api = await start(**provider.embedding_settings)
    provider.on("fast", error(429, headers={"Retry-After": "0.6"}), GOOD)
    first = asyncio.create_task(api.judge(policy="fast"))
    while not api.runtime.traffic._paused_until:
        await asyncio.sleep(0.01)
    second = await api.judge("It speeds up.", policy="fast")
    assert ((await first)["score"], second["score"]) == (1, 1)
    limited = provider.asked("fast")[0]
    later = [asked for asked in provider.requests if "It speeds up." in str(asked.body)] + provider.asked(
        "fast"
    )[1:]
    assert min(asked.at for asked in later) - limited.at >= 0.6


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (error(429, type="insufficient_quota"), "provider_balance"),
        (error(402), "provider_balance"),
        (error(401, "Wrong key: the-secret-key"), "provider_auth"),
        (error(404, "No such model"), "provider_rejected"),
        (completion("", "content_filter"), "content_filtered"),
    ],
)
async def test_a_final_error_fails_at_once_and_says_why(start, provider, reply, code):
    api = await start(llm_api_key="the-secret-key")
    provider.on("fast", reply)
    judgment = await api.judge(policy="fast")
    assert (judgment["failure"]["code"], judgment["failure"]["retryable"], len(provider.requests)) == (
        code,
        False,
        1,
    )
    assert "the-secret-key" not in str(await api.audit(judgment))


async def test_one_failure_in_three_is_neither_scored_nor_cached(api, provider, no_backoff):
    provider.on("depth", lambda asked: error(503) if asked.answer.endswith("1") else depth())
    judgments = await asyncio.gather(*(api.judge(f"{ANSWER} {n}") for n in range(3)))
    assert [judgment["score"] for judgment in judgments] == [2, None, 2]
    provider.on("depth", depth())
    assert (await api.judge(f"{ANSWER} 1"))["score"] == 2


async def test_the_deadline_holds_against_a_trickle_of_blank_lines(start, provider):
    async def trickle():
        while True:
            yield b"\n"
            await asyncio.sleep(0.02)

    provider.on("fast", lambda _: Raw(trickle()))
    judgment = await (await start(llm_timeout=0.3, llm_retries=0)).judge(policy="fast")
    assert judgment["failure"]["code"] == "provider_timeout"


async def test_a_provider_that_refuses_connections_is_a_failure_and_never_the_local_judge(start):
    judgment = await (await start(llm_base_url=f"http://127.0.0.1:{free_port()}/v1")).judge()
    assert (judgment["failure"]["code"], judgment["judge"]["kind"]) == ("provider_unreachable", "llm")
    assert (judgment["failure"]["retryable"], judgment["usage"]["calls"]) == (True, 9)


async def test_calls_in_flight_are_capped(start, provider):
    api = await start(llm_concurrency=2)
    provider.latency = 0.03
    await asyncio.gather(*(api.judge(f"{ANSWER} {n}") for n in range(4)))
    assert provider.most_in_flight == 2


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["error", "code", "message", "x"]), inner)
    ),
    max_leaves=5,
)


@st.composite
def damaged(draw, value):
    """The value with some part of it, or all, replaced."""
    if not value or not isinstance(value, dict | list) or draw(st.integers(0, 5)) == 0:
        return draw(JSON)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[key] = draw(damaged(value[key]))
    return copy


def replies(good):
    bodies = st.binary(max_size=40) | damaged(completion(good).body)
    return st.builds(Raw, bodies, st.sampled_from([200, 200, 200, 302, 400, 500])) | damaged(good).map(
        lambda content: completion(json.dumps(content))
    )


@pytest.fixture
async def uncached(start):
    return await start(llm_retries=0, cache_days=0)


@settings(max_examples=120, suppress_health_check=list(HealthCheck))
@given(st.tuples(st.just("fast"), replies(GOOD)) | st.tuples(st.just("g_eval"), replies(mark(4, "space"))))
async def test_whatever_a_provider_sends_ends_as_a_valid_judgment_or_a_failure(uncached, provider, case):
    provider.on(*case)
    judgment = await uncached.judge(policy=case[0])
    if judgment["status"] == "completed":
        assert 0 <= judgment["percent"] <= 100
        assert all(each["evidence"] in ANSWER for each in judgment["analysis"] if each["credit"])
    else:
        assert judgment["score"] is None
        assert judgment["failure"]["code"] != "internal_error"
    assert (await uncached.audit(judgment))["calls"]

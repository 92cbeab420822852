import pytest

from app.providers.profiles import PROFILES
from tests.providers.fakes import FAKES, anthropic_message
from tests.support.api import ANSWER
from tests.support.provider import DEFAULTS, completion, error

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("name", PROFILES)
async def test_a_profile_keeps_its_providers_contract(start_with, provider, no_backoff, name):
    fake = FAKES[name]
    provider.before, provider.wrap = fake.objection, fake.wrap
    connection = {"llm_provider": name, "llm_base_url": provider.origin + fake.base, "llm_api_key": "the-key"}
    api = await start_with("policies.g_eval = {samples = 2, temperature = 2}", cache_days=0, **connection)
    for fields in (
        {"key_points": None, "type": None},
        {"type": "open"},
        {"policy": "g_eval"},
        {"policy": "factual_f1"},
    ):
        judgment = await api.judge(**fields)
        assert judgment["failure"] is None
        assert judgment["usage"]["input_tokens"] == 100 * judgment["usage"]["calls"]
    for reply, code in fake.final:
        provider.on("fast", reply)
        judgment = await api.judge(policy="fast")
        assert (judgment["failure"]["code"], judgment["usage"]["calls"]) == (code, 1)
    for reply in fake.passing:
        provider.on("fast", reply, DEFAULTS["fast"])
        assert (await api.judge(policy="fast"))["score"] == 2


async def test_a_reasoning_model_behind_a_bare_url(api, provider):
    def refuse(asked):
        if "max_tokens" in asked.body:
            return error(
                400, "'max_tokens' is not supported. Use 'max_completion_tokens'.", param="max_tokens"
            )
        return (
            error(400, "Only 1 is supported.", param="temperature") if "temperature" in asked.body else None
        )

    provider.before = refuse
    assert (await api.judge())["score"] == 2
    assert (await api.judge("Another."))["usage"]["calls"] == 3
    assert "max_completion_tokens" in provider.requests[-1].body


async def test_a_prompt_that_ollama_cut_in_silence_is_a_failure(start, provider):
    provider.wrap = lambda content: completion(content, usage={"prompt_tokens": 2048, "completion_tokens": 9})
    api = await start(llm_provider="ollama")
    assert (await api.judge(f"{ANSWER} {'word ' * 1500}"))["score"] == 2
    failure = (await api.judge(f"{ANSWER} {'word ' * 3900}"))["failure"]
    assert (failure["code"], "OLLAMA_CONTEXT_LENGTH" in failure["message"]) == ("prompt_truncated", True)


async def test_anthropic_caches_the_shared_part_and_its_reads_are_priced(start_with, provider):
    provider.wrap = anthropic_message
    api = await start_with(
        "prices.scripted = {input = 10, cached_input = 1, output = 50}", llm_provider="anthropic"
    )
    assert (await api.judge(policy="fast"))["usage"]["cost"] == (10 * 10 + 90 * 1 + 20 * 50) / 1e6
    shared, own = provider.requests[0].body["messages"][0]["content"]
    assert ("cache_control" in shared, ANSWER in shared["text"], ANSWER in own["text"]) == (True, False, True)

import asyncio

import pytest

from tests.support.api import ANSWER
from tests.support.provider import error, mark, with_logprobs

pytestmark = pytest.mark.anyio


async def test_the_scores_own_token_is_weighted(api, provider):
    reply = {"evidence": "space", "reason": '答出了3点 "score":3', "score": 3, "advice": "再补3个"}
    provider.on("g_eval", with_logprobs(reply, {"3": 0.5, "2": 0.25, "9": 0.1, "the": 0.15}))
    judgment = await api.judge(policy="g_eval")
    assert (judgment["score"], judgment["calculation"]["basis"]) == (2.6667, "logprobs")


async def test_spellings_of_one_score_add_up(api, provider):
    provider.on("g_eval", with_logprobs(mark(4, "space"), {"4": 0.5, " 4": 0.2, "3": 0.3}))
    judgment = await api.judge(policy="g_eval")
    assert (judgment["score"], judgment["percent"]) == (3.7, 67.5)


@pytest.mark.parametrize(
    "replies",
    [
        [mark(4, "space")],
        [with_logprobs(mark(4, "space"), {"4": 1, "3": 0})],
        [with_logprobs(mark(4, "space"), {"2": 0.5, "The": 0.5})],
        [with_logprobs(mark(4, "space"), {"4": float("nan"), "3": 0.5})],
        [error(400, "logprobs is not supported"), mark(4, "space")],
    ],
)
async def test_without_usable_logprobs_the_judgment_names_the_fallback(api, provider, replies):
    provider.on("g_eval", *replies)
    judgment = await api.judge(policy="g_eval")
    assert (judgment["score"], judgment["calculation"]["basis"]) == (4, "stated")
    assert "no usable token probabilities" in judgment["reasoning"]


async def test_samples_stand_in_for_logprobs(start_with, provider):
    api = await start_with("policies.g_eval.samples = 3")
    provider.on("g_eval", mark(3, "space"), mark(4, "space"))
    judgment = await api.judge(policy="g_eval")
    assert (judgment["score"], judgment["calculation"]["basis"]) == (3.6667, "samples")


async def test_steps_are_written_once_and_before_any_answer(api, provider):
    await asyncio.gather(*(api.judge(f"{ANSWER} {n}", policy="g_eval") for n in range(10)))
    (asked,) = provider.asked("g_eval_steps")
    assert asked.answer is None
    assert all(
        each.fenced("steps") == "Compare the answer with the key points." for each in provider.asked("g_eval")
    )

import asyncio

import pytest

from app.judging.routing import likely_route, stated_route
from tests.support.provider import error

pytestmark = pytest.mark.anyio

BARE = {"key_points": None, "type": None, "reference_answer": "it speeds up reads; it needs upkeep"}


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("列举 3 个常见误区", 3),
        ("请说出两种缓存淘汰策略。", 2),
        ("List three ways to cut latency.", 3),
        ("Please name at least 2 risks of caching", 2),
        ("Explain RRF and give two advantages.", None),
        ("List three risks. Then explain the worst.", None),
        ("Name the three states of a breaker.", None),
        ("描述 TCP 三次握手", None),
    ],
)
def test_only_plain_wording_settles_the_route(question, count):
    route = stated_route(question)
    assert (route and route.required_count) == count


def test_the_likely_route_needs_no_model():
    assert likely_route("说说你对微服务的理解").type == "open"
    assert likely_route("What is a mutex?").type == "fact"


async def test_a_given_type_wins(api, provider):
    judgment = await api.judge(question="List three facts about indexes.", type="fact")
    assert (judgment["type"], judgment["type_source"], judgment["required_count"]) == ("fact", "given", None)
    assert not provider.asked("route")


async def test_the_model_routes_what_the_wording_leaves_open(api, provider):
    provider.on("route", {"reason": "Many answers.", "type": "open", "required_count": 2})
    judgment = await api.judge(question="What are a couple of uses for an index?", type=None)
    assert (judgment["type"], judgment["type_source"], judgment["max_score"]) == ("open", "inferred", 2)


async def test_the_count_is_inferred_for_a_question_given_as_open(api, provider):
    provider.on("route", {"reason": "Two.", "type": "fact", "required_count": 2})
    judgment = await api.judge(question="What are two uses for an index?", type="open")
    assert (judgment["type"], judgment["type_source"], judgment["required_count"]) == ("open", "given", 2)


async def test_key_points_come_from_a_bare_reference(api):
    judgment = await api.judge(**BARE)
    assert (judgment["key_points_hit"], judgment["key_points_missed"]) == (
        ["it speeds up reads"],
        ["it needs upkeep"],
    )
    assert judgment["flags"] == []
    assert (await api.audit(judgment))["rubric"]["points_source"] == "reference"


async def test_key_points_for_a_bare_question_are_written_without_the_answer(api, provider):
    judgment = await api.judge("My answer is one.", key_points=None)
    assert (judgment["percent"], judgment["flags"]) == (50, ["generated_rubric"])
    assert "My answer" not in provider.asked("key_points")[0].text


async def test_fifty_answers_at_once_and_a_restart_share_one_rubric(start, provider):
    provider.latency = 0.05
    api = await start()
    judgments = await asyncio.gather(*(api.judge(f"Answer {n}", **BARE) for n in range(50)))
    judgments.append(await (await start()).judge(**BARE))
    assert {judgment["max_score"] for judgment in judgments} == {2}
    assert (len(provider.asked("route")), len(provider.asked("key_points"))) == (1, 1)


async def test_another_model_makes_its_own_rubric(start, provider):
    first = await (await start()).judge(**BARE)
    second = await (await start(llm_model="another")).judge(**BARE)
    assert len(provider.asked("key_points")) == 2
    assert first["judge"]["version"] != second["judge"]["version"]


async def test_a_failure_to_derive_is_not_kept(api, provider):
    provider.on("key_points", error(401), {"key_points": ["it takes space"]})
    assert (await api.judge(**BARE))["status"] == "failed"
    assert (await api.judge(**BARE))["percent"] == 100


async def test_an_empty_answer_is_scored_on_the_rubric_that_others_met(api):
    await api.judge(**BARE)
    assert (await api.judge("", **BARE))["max_score"] == 2

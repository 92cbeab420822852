import pytest

from app.interviews import follow_ups
from app.interviews.probing import gives_away
from tests.interviews.bank import FULL, HALF, INDEX, PROBE, begin
from tests.support.api import problem
from tests.support.provider import error

pytestmark = pytest.mark.anyio

SECOND = "Also, it slows down writes."


async def test_a_follow_up_probes_the_missed_point_and_is_judged_with_the_first_answer(api, provider):
    candidate = await begin(api, follow_ups=True)
    held_back = await candidate.answer(1, HALF, transcript=True)
    assert (held_back["status"], held_back["result"]) == ("follow_up", None)
    turn = await candidate.next()
    assert (turn["state"], turn["position"], turn["follow_up"]) == ("follow_up", 1, PROBE["question"])
    (asked,) = provider.asked("follow_up")
    assert asked.fenced("key-point") == "it slows down writes"
    assert (HALF in asked.text, INDEX["reference_answer"] in asked.text) == (False, False)
    for _ in range(2):
        assert (await candidate.answer(1, SECOND, follow_up=True))["result"]["percent"] == 100
    problem(await candidate.send(1, "More.", follow_up=True), 409, "already_answered")
    assert (len(provider.asked("coverage")), (await candidate.next())["position"]) == (2, 2)
    assert PROBE["question"] in provider.asked("coverage")[1].text
    item = (await candidate.report())["items"][0]
    assert (item["answer"], item["percent"]) == (HALF, 100)
    assert item["follow_up"] == {"question": PROBE["question"], "source": "model", "answer": SECOND}
    assert (await api.read(f"/v1/judgments/{item['judgment_id']}/audit"))["submission"]["transcript"]
    assert [call["step"] for call in (await api.read(f"{candidate.path}/audit"))["calls"]] == ["follow_up"]


async def test_all_who_miss_a_point_are_asked_the_same_from_one_call(api, start, provider):
    for process, answer in ((api, HALF), (await start(), "It speeds up reads, I think.")):
        candidate = await begin(process, follow_ups=True, mode="assessment")
        await candidate.answer(1, answer)
        assert (await candidate.next())["follow_up"] == PROBE["question"]
    assert len(provider.asked("follow_up")) == 1


async def test_in_practice_a_full_or_an_empty_answer_gets_no_follow_up(api):
    candidate = await begin(api, follow_ups=True)
    assert [(await candidate.answer(*sent))["status"] for sent in ((1, FULL), (2, " "))] == ["completed"] * 2
    assert (await candidate.next())["position"] == 3
    for position in (1, 3):
        problem(await candidate.send(position, SECOND, follow_up=True), 409, "no_follow_up")


async def test_a_follow_up_that_is_passed_over_leaves_the_first_score(api, provider):
    candidate = await begin(api, follow_ups=True)
    await candidate.answer(1, HALF)
    assert "20000" in problem(await candidate.send(1, "x" * 20_000, follow_up=True), 422, "invalid_request")
    for _ in range(2):
        assert (await candidate.answer(1, " ", follow_up=True))["result"]["percent"] == 25
    assert (len(provider.asked("coverage")), (await candidate.next())["position"]) == (1, 2)


async def test_a_question_that_gives_the_point_away_is_never_shown(api, provider):
    telling = PROBE | {"question": "Does it slow down writing?"}
    provider.on("follow_up", telling, PROBE)
    candidate = await begin(api, follow_ups=True)
    await candidate.answer(1, HALF)
    assert (await candidate.next())["follow_up"] == PROBE["question"]
    provider.on("follow_up", PROBE | {"question": "线程之间会共享内存吗？"})
    await candidate.answer(3, "进程是资源分配的单位")
    follow_up = (await candidate.report())["items"][2]["follow_up"]
    assert (follow_up["source"], follow_up["question"][:8]) == ("general", "还有要补充的吗？")


@pytest.mark.parametrize(
    "trouble", ["no model", "no words", "failed judgment", "slow judgment", "failed follow-up"]
)
async def test_where_no_point_can_be_probed_the_general_question_is_asked(
    api, provider, monkeypatch, trouble
):
    if trouble == "no model":
        monkeypatch.setattr(api.runtime.pipeline, "llm", None)
    elif trouble == "slow judgment":
        monkeypatch.setattr(follow_ups, "PATIENCE_SECONDS", 0.1)
        provider.hold()
    elif trouble != "no words":
        provider.on("coverage" if trouble == "failed judgment" else "follow_up", error(401))
    candidate = await begin(api, follow_ups=True, mode="assessment")
    await candidate.answer(1, "..." if trouble == "no words" else HALF)
    assert (await candidate.next())["follow_up"].startswith("Is there anything you would add?")
    provider.release()
    assert (await candidate.report())["items"][0]["follow_up"]["source"] == "general"


@pytest.mark.parametrize(
    ("point", "follow_up", "told"),
    [
        ("RRF uses only ranks", "What does RRF take from each list?", False),
        ("RRF uses only ranks", "Why does it use only the ranking?", True),
        ("常数 k 通常取 60", "公式里的参数一般怎么选？", False),
        ("常数 k 通常取 60", "为什么是６０？", True),
        ("只看排名，不看分数", "它为什么只看排名？", True),
        ("RRF", "Where would you use RRF?", False),
    ],
)
def test_giving_away_is_using_the_words_that_the_point_adds(point, follow_up, told):
    assert gives_away(follow_up, point, "What is RRF? 什么是 RRF？") is told

import asyncio
from datetime import timedelta

import pytest

from app.access import tokens
from app.db.base import now
from tests.access.callers import bearer
from tests.interviews.bank import FULL, HALF, INDEX, Candidate, begin
from tests.support.api import problem, until
from tests.support.provider import error

pytestmark = pytest.mark.anyio


async def test_a_practice_interview_gives_each_question_and_then_its_feedback(api):
    candidate = await begin(api, candidate_id="ann", metadata={"job": "backend"})
    turn = await candidate.next()
    assert (turn["state"], turn["position"], turn["question"]) == ("question", 1, INDEX["question"])
    assert await candidate.next() == turn
    result = (await candidate.answer(1, HALF))["result"]
    assert (result["percent"], result["feedback"]) == (25, "Say what it costs.")
    assert (await candidate.answer(2, ""))["result"]["percent"] == 0
    assert (await candidate.next())["topic"] == "操作系统"
    await candidate.answer(3, "线程共享内存")
    assert (await candidate.next())["state"] == "done"
    problem(await candidate.call("GET", "/report"), 409, "interview_open")
    await candidate.finish()
    assert (await candidate.call("GET", "/report")).json()["total"]["percent"] == 25
    await candidate.call("GET", "/report.html")
    seen = "".join(response.text for response in candidate.seen)
    assert [
        text for text in (INDEX["reference_answer"], '"ann"', "backend", "scripted") if text in seen
    ] == []
    judged = (await api.read("/v1/judgments", interview_id=candidate.interview["id"]))["items"]
    assert [(each["candidate_id"], each["question_version"]) for each in judged] == [("ann", 1)] * 3
    assert len((await api.read("/v1/interviews", candidate_id="ann", status="finished"))["items"]) == 1
    assert (await api.read("/v1/interviews", candidate_id="bob"))["items"] == []


@pytest.mark.parametrize("follow_ups", [False, True])
async def test_in_an_assessment_a_good_a_weak_and_a_failed_answer_look_alike(api, provider, follow_ups):
    provider.before = lambda asked: error(401, "Bad key.") if asked.answer == "Unlucky." else None
    sittings = []
    for answer in (FULL, HALF, "Unlucky."):
        candidate = await begin(api, mode="assessment", question_ids=["index"], follow_ups=follow_ups)
        assert await candidate.answer(1, answer) == {"position": 1, "status": "received", "result": None}
        assert (await candidate.next())["state"] == ("follow_up" if follow_ups else "done")
        await candidate.report()
        await candidate.call("GET", "/answers/1", wait=5)
        await candidate.finish()
        for path in ("/report", "/report.html", "/audit"):
            problem(await candidate.call("GET", path), 403, "forbidden")
        sittings.append([r.text for r in candidate.seen if "created_at" not in r.text])
        seen = "".join(response.text for response in candidate.seen)
        for secret in (
            "model answer",
            "speeds",
            "slows",
            "percent",
            "score",
            "Judged",
            "Bad key",
            "key_points",
        ):
            assert secret not in seen
    assert sittings[0] == sittings[1]


async def test_an_assessment_takes_an_answer_without_waiting_for_the_judge(api, provider):
    provider.hold()
    candidate = await begin(api, mode="assessment")
    async with asyncio.timeout(10):
        assert (await candidate.send(1, FULL)).status_code == 201
        assert (await candidate.next())["position"] == 2


@pytest.mark.parametrize("field", ["policy", "reference_answer", "key_points", "question", "candidate_id"])
async def test_a_token_cannot_set_the_terms(api, field):
    candidate = await begin(api)
    assert field in problem(await candidate.send(1, FULL, **{field: "coverage"}), 422, "invalid_request")


async def test_an_answer_sent_again_is_judged_once_even_through_two_processes(api, start, provider):
    candidate = await begin(api)
    elsewhere = Candidate(await start(), candidate.interview)
    receipts = await asyncio.gather(*(each.answer(1, HALF) for each in [candidate, elsewhere] * 3))
    await candidate.finish()
    assert receipts == [await candidate.answer(1, HALF)] * 6
    assert (len(provider.asked("coverage")), len((await api.read("/v1/judgments"))["items"])) == (1, 1)
    problem(await candidate.send(1, FULL), 409, "already_answered")
    problem(await candidate.send(2, FULL), 409, "interview_finished")
    assert (await candidate.next())["state"] == "done"


async def test_a_slow_judgment_is_followed_at_its_location(api, provider):
    candidate = await begin(api)
    provider.hold()
    accepted = await candidate.send(1, FULL, wait=0)
    assert (accepted.status_code, accepted.json()["status"]) == (202, "pending")
    await until(lambda: provider.requests)
    provider.release()
    followed = await api.get(accepted.headers["location"], params={"wait": 30}, headers=candidate.headers)
    assert followed.json()["result"]["percent"] == 100
    problem(await candidate.call("GET", "/answers/2"), 404, "not_found")
    assert "has 3" in problem(await candidate.send(4, FULL), 404, "not_found")


async def test_the_bank_can_change_without_changing_an_interview(api):
    candidate = await begin(api)
    assert (await api.put("/v1/questions/index", json={"question": "Other?", "key_points": ["x"]})).is_success
    assert (await api.delete("/v1/questions/index")).is_success
    assert (await candidate.next())["question"] == INDEX["question"]
    assert (await candidate.answer(1, FULL))["result"]["percent"] == 100


async def test_draws_match_their_terms_and_repeat_no_question(api):
    draws = [{"topic": "databases", "count": 1}, {"difficulty": "easy", "count": 1}]
    candidate = await begin(api, question_ids=["index"], draw=draws)
    items = (await candidate.report())["items"]
    assert [item["question"] for item in items] == [
        INDEX["question"],
        "What is a join?",
        "进程和线程有什么区别？",
    ]


async def test_what_cannot_be_sat_is_refused_when_it_is_made(api):
    for body, status, code, cause in [
        ({}, 422, "invalid_request", "`question_ids` or `draw`"),
        ({"question_ids": ["index", "index"]}, 422, "invalid_request", "twice"),
        ({"question_ids": ["nowhere"]}, 404, "not_found", "question"),
        ({"draw": [{"topic": "Databases", "count": 3}]}, 422, "too_few_questions", "only 2"),
        ({"draw": [{"count": 60}] * 2}, 422, "invalid_request", "at most 100"),
        ({"question_ids": ["index"], "policy": "kind"}, 422, "unknown_policy", "key_points"),
    ]:
        assert cause in problem(await api.post("/v1/interviews", json=body), status, code)
    assert (await api.read("/v1/interviews"))["items"] == []


async def test_a_token_ends_and_a_new_one_takes_its_place(api, monkeypatch):
    candidate = await begin(api, expires_in=60)
    await candidate.answer(1, FULL)
    monkeypatch.setattr(tokens, "now", lambda: now() + timedelta(seconds=61))
    problem(await candidate.call("GET", "/next"), 401, "token_expired")
    renewed = Candidate(api, (await api.post(f"{candidate.path}/token")).json())
    assert (await renewed.next())["position"] == 2
    problem(await candidate.call("GET", "/next"), 401, "unauthorized")
    problem(await api.get("/v1/judgments", headers=bearer("ajt_made-up")), 401, "unauthorized")


async def test_a_token_has_a_rate_limit(api, monkeypatch):
    monkeypatch.setattr(tokens, "PER_MINUTE", 2)
    candidate = await begin(api)
    assert [(await candidate.call("GET")).status_code for _ in range(3)] == [200, 200, 429]

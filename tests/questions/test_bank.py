import asyncio
from uuid import UUID

import pytest

from app.errors import InvalidError
from app.questions import lookup
from tests.support.api import ANSWER, QUESTION, problem
from tests.support.provider import correctness, error, wrong

pytestmark = pytest.mark.anyio


async def add(api, **fields):
    response = await api.post("/v1/questions", json=QUESTION | fields)
    assert response.status_code == 201, response.text
    return response.json()


async def judge(api, question_id):
    return await api.post("/v1/judgments", json={"question_id": question_id, "answer": ANSWER})


async def found(api, **query):
    return [item["external_id"] for item in (await api.read("/v1/questions", **query))["items"]]


async def test_a_judgment_keeps_the_version_that_it_was_judged_by(api):
    question = await add(api, id=7, topic="Databases", difficulty=2, tags=["sql"])
    first = (await judge(api, 7)).json()
    assert (first["question_id"], first["question_version"], first["max_score"]) == (question["id"], 1, 3)
    assert first["metadata"] == {"id": "7", "topic": "Databases", "difficulty": "2", "tags": ["sql"]}

    edit = question | {"key_points": [{"text": "it takes space", "weight": 5}]}
    edited = (await api.put("/v1/questions/7", json=edit)).json()
    assert (edited["version"], edited["external_id"]) == (2, "7")
    second = (await judge(api, question["id"])).json()
    assert (second["question_version"], second["max_score"]) == (2, 5)
    regraded = (await api.post(f"/v1/judgments/{first['id']}/regrade")).json()
    assert (regraded["question_version"], regraded["max_score"]) == (1, 3)
    assert await api.read("/v1/questions/7", version=1) == question
    problem(await api.get("/v1/questions/7?version=3"), 404, "not_found")
    problem(await api.put("/v1/questions/7", json=edit), 409, "stale_version")


async def test_put_clears_what_patch_keeps_and_no_change_makes_no_version(api):
    await add(api, id="a", topic="Databases")
    patched = (await api.patch("/v1/questions/a", json={"difficulty": "hard", "type": None})).json()
    assert (patched["topic"], patched["difficulty"], patched["type"]) == ("Databases", "hard", None)
    for _ in range(2):
        put = (await api.put("/v1/questions/a", json=QUESTION)).json()
        assert (put["version"], put["external_id"], put["topic"]) == (3, "a", None)
    problem(await api.patch("/v1/questions/a", json={"question": None}), 422, "invalid_request")


async def test_edits_that_race_each_get_a_version(start):
    one, other = await start(), await start()
    await add(one, id="a")
    edits = (api.patch("/v1/questions/a", json={"difficulty": n}) for n, api in enumerate([one, other] * 3))
    assert sorted(reply.json()["version"] for reply in await asyncio.gather(*edits)) == [2, 3, 4, 5, 6, 7]


async def test_an_id_is_one_questions_only(api):
    first = await add(api, id="a")
    await add(api, id="b")
    problem(await api.post("/v1/questions", json=QUESTION | {"id": "a"}), 409, "id_taken")
    problem(await api.patch("/v1/questions/b", json={"id": first["id"]}), 409, "id_taken")


async def test_a_retired_question_is_read_but_not_used(api):
    await add(api, id="a")
    assert (await api.delete("/v1/questions/a")).status_code == 204
    assert "`a` is retired" in problem(await judge(api, "a"), 409, "question_retired")
    problem(await api.patch("/v1/questions/a", json={"topic": "x"}), 409, "question_retired")
    assert (await found(api), await found(api, status="retired")) == ([], ["a"])
    await api.post("/v1/questions/a/restore")
    assert (await judge(api, "a")).status_code == 201
    problem(await judge(api, "b"), 404, "not_found")


async def test_search(api):
    await add(api, id="a", topic="Databases", difficulty="Easy", tags=["SQL", "b_tree"])
    await add(api, id="b", topic="检索", question="什么是 ＲＲＦ？", tags=["NoSQL"])
    await add(api, id="c", topic="databases", difficulty="hard")
    assert await found(api, q="rrf 什么") == ["b"]
    assert await found(api, q="%") == []
    assert await found(api, tag="sql") == ["a"]
    assert await found(api, topic="DATABASES") == ["c", "a"]
    assert await found(api, topic="databases", difficulty="easy") == ["a"]
    assert await found(api, external_id="b") == ["b"]
    assert await found(api, cursor=(await api.read("/v1/questions", limit=2))["next"]) == ["a"]
    assert await api.read("/v1/questions/topics") == [
        {"topic": "Databases", "count": 2, "difficulties": {"Easy": 1, "hard": 1}},
        {"topic": "检索", "count": 1, "difficulties": {}},
    ]


async def test_a_draw_takes_active_questions_that_match(api):
    ids = [UUID((await add(api, id=n, topic="x" if n else "y"))["id"]) for n in range(5)]
    await api.delete("/v1/questions/1")
    async with api.runtime.db.read() as connection:
        drawn = await lookup.draw(connection, 2, topic="X", exclude=[ids[2]])
        assert {banked.id for banked in drawn} == {ids[3], ids[4]}
        with pytest.raises(InvalidError, match="only 3 to draw with topic `x`"):
            await lookup.draw(connection, 4, topic="x")
        assert (await lookup.version(connection, ids[1], 1)).metadata["id"] == "1"
        assert [b.id for b in await lookup.all_current(connection, ["4", str(ids[0])])] == [ids[4], ids[0]]


async def test_what_is_derived_is_read_and_corrected(api, provider):
    await add(api, id="a", type=None, key_points=None, reference_answer="it is fast; it takes space")
    rubric = await api.read("/v1/questions/a/rubric")
    assert (rubric["type"], rubric["type_source"], rubric["points_source"]) == (
        "fact",
        "inferred",
        "reference",
    )
    assert [p["point"] for p in (await judge(api, "a")).json()["analysis"]] == [
        "it is fast",
        "it takes space",
    ]
    assert len(provider.asked("key_points")) == 1

    await api.patch("/v1/questions/a", json={"type": "open", "key_points": rubric["key_points"][1:]})
    judgment = (await judge(api, "a")).json()
    assert (judgment["type"], judgment["type_source"], judgment["percent"]) == ("open", "given", 100)


@pytest.mark.parametrize(
    ("fields", "codes"),
    [
        ({}, []),
        ({"key_points": None}, ["no_reference"]),
        ({"key_points": ["Fast", "fast"]}, ["repeated_key_point"]),
        ({"key_points": ["a database index"]}, ["key_point_in_question"]),
        ({"required_count": 2}, ["count_ignored"]),
        ({"type": None, "question": "列举 4 个索引的特点"}, ["too_few_key_points"]),
        ({"reference_answer": "Reading is faster, and writing slower."}, ["unsupported_key_point"]),
        (
            {"reference_answer": "索引加快查询。", "key_points": ["查询更快", "占用空间"]},
            ["unsupported_key_point"],
        ),
        ({"reference_answer": "索引加快查询。"}, []),
    ],
)
async def test_rules_warn_of_a_weak_item(api, provider, fields, codes):
    assert [warning["code"] for warning in (await add(api, **fields))["warnings"]] == codes
    assert not provider.requests


async def test_the_judge_checks_the_reference(api, provider):
    await add(api, id="a", reference_answer=f"{ANSWER} Writes get faster.")
    provider.on("correctness", error(401), correctness(wrong("Writes get faster")))
    assert (await api.post("/v1/questions/a/check")).status_code == 503
    check = (await api.post("/v1/questions/a/check")).json()
    assert check["reference_percent"] == 33.3
    assert [warning["code"] for warning in check["warnings"]] == [
        "unsupported_key_point",
        "doubtful_reference",
    ]
    assert "it slows down writes" in check["warnings"][0]["message"]

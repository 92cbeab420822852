import json

import pytest

from tests.support.api import QUESTION, problem

pytestmark = pytest.mark.anyio

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"answer": "a\0b"}, "NUL"),
        ({"answer": "a\ud800"}, "surrogate"),
        ({"key_points": ["\udc00"]}, "surrogate"),
        ({"metadata": {"deep": [{"\0": 1}]}}, "NUL"),
        ({"metadata": {"n": float("nan")}}, "NaN"),
        ({"metadata": json.loads('{"a":' * 20 + "1" + "}" * 20)}, "16 levels"),
        ({"\ud800": 1}, "surrogate"),
        ({"refrence_answer": "x"}, "refrence_answer: Unknown field"),
        ({"answer": None}, "answer"),
        ({"question": " "}, "question: Must not be blank"),
        ({"answer": "字" * 20_001}, "20000"),
        ({"reference_answer": "x" * 20_001}, "20000"),
        ({"key_points": ["x"] * 51}, "50"),
        ({"key_points": [{"text": "x", "weight": 0}]}, "key_points.0.weight"),
        ({"key_points": [{"text": "x", "weight": float("inf")}]}, "key_points.0.weight"),
        ({"required_count": True}, "required_count"),
        ({"type": "essay"}, "'fact' or 'open'"),
    ],
)
async def test_a_bad_field_is_named_and_nothing_is_stored(api, fields, named):
    body = json.dumps(QUESTION | {"answer": "a"} | fields)
    assert named in problem(
        await api.post("/v1/judgments", content=body, headers=JSON), 422, "invalid_request"
    )
    assert (await api.read("/v1/judgments"))["items"] == []


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b'{"answer": ', "not valid JSON"),
        ('{"answer":"中文"}'.encode("gbk"), "UTF-8"),
        (b"[" * 100_000, "nested"),
    ],
    ids=["cut", "gbk", "deep"],
)
async def test_a_body_that_is_not_json(api, body, named):
    assert named in problem(await api.post("/v1/judgments", content=body, headers=JSON), 400, "invalid_json")


async def test_a_missing_content_type_is_named(api):
    response = await api.post(
        "/v1/judgments", content=b"{}", headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    assert "Content-Type" in problem(response, 415, "unsupported_media_type")


async def test_a_large_body_is_refused_without_reading_it_all(api):
    sent = 0

    async def endless():
        nonlocal sent
        while sent < 100:
            sent += 1
            yield b" " * 65536

    for content in (b" " * (2**20 + 1), endless()):
        assert "1 MiB" in problem(
            await api.post("/v1/judgments", content=content, headers=JSON), 413, "too_large"
        )
    assert sent == 17


async def test_input_at_the_limits_is_judged(api):
    judgment = await api.judge(
        "字" * 20_000, question="问" * 20_000, key_points=[f"p {n}" for n in range(50)]
    )
    assert (judgment["status"], judgment["max_score"]) == ("completed", 50)


async def test_other_refusals_are_problem_documents_too(api):
    assert "120" in problem(await api.submit(wait=121), 422, "invalid_request")
    assert "key_points" in problem(await api.submit(policy="vibes"), 422, "unknown_policy")
    problem(await api.get("/v1/nothing"), 404, "not_found")
    problem(await api.put("/v1/judgments"), 405, "method_not_allowed")

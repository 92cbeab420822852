from datetime import datetime, timedelta, timezone
from uuid import uuid4

import pytest

from tests.support.api import problem
from tests.support.provider import error

pytestmark = pytest.mark.anyio


async def ids(api, **filters):
    return [judgment["id"] for judgment in (await api.read("/v1/judgments", **filters))["items"]]


async def test_filters(api, provider):
    first = await api.judge(candidate_id="张三' OR 1=1 --", interview_id="i1")
    second = await api.judge("", question="List three uses.", type=None, interview_id="i1")
    provider.on("depth", error(401))
    third = await api.judge("Something else")
    assert await ids(api) == [third["id"], second["id"], first["id"]]
    assert await ids(api, status="failed") == [third["id"]]
    assert await ids(api, type="open") == await ids(api, flag="no_answer") == [second["id"]]
    assert await ids(api, type="fact") == [third["id"], first["id"]]
    assert await ids(api, candidate_id=first["candidate_id"]) == [first["id"]]
    assert await ids(api, interview_id="i1", type="fact") == [first["id"]]
    in_beijing = datetime.fromisoformat(second["created_at"]).astimezone(timezone(timedelta(hours=8)))
    assert await ids(api, created_after=in_beijing.isoformat(), created_before=third["created_at"]) == [
        second["id"]
    ]


async def test_pages_hold_each_judgment_once_while_more_arrive(api):
    made = [(await api.judge(""))["id"] for _ in range(5)]
    seen, cursor = [], {}
    for _ in range(3):
        page = await api.read("/v1/judgments", limit=2, **cursor)
        seen += [judgment["id"] for judgment in page["items"]]
        cursor = {"cursor": page["next"]}
        await api.judge("")
    assert (seen, page["next"]) == (made[::-1], None)


@pytest.mark.parametrize(
    "query",
    [
        {"status": "done"},
        {"limit": 0},
        {"candidate": "c"},
        {"candidate_id": "\0"},
        {"created_after": "0001-01-01T00:00+08:00"},
    ],
)
async def test_a_bad_filter_is_named(api, query):
    assert next(iter(query)) in problem(await api.get("/v1/judgments", params=query), 422, "invalid_request")


async def test_a_cursor_from_nowhere(api):
    problem(await api.get("/v1/judgments", params={"cursor": str(uuid4())}), 422, "invalid_cursor")

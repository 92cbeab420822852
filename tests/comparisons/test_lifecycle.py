import asyncio

import pytest

from app.db.base import metadata
from app.settings import Settings
from tests.comparing.judges import QUESTION, answers, compare, dry_run, script, submit
from tests.support.api import problem, running, until
from tests.support.databases import connect
from tests.support.provider import error

pytestmark = pytest.mark.anyio

PAIR = answers(35, 55)


@pytest.fixture(autouse=True)
def _judge(provider):
    script(provider)


async def test_a_pending_comparison_is_followed_to_its_end(api, provider):
    provider.hold()
    response = await submit(api, PAIR, params={"wait": 0}, metadata={"round": 2})
    assert (response.status_code, response.json()["status"], response.json()["winner"]) == (
        202,
        "pending",
        None,
    )
    provider.release()
    result = await api.read(response.headers["location"], wait=30)
    assert (result["winner"], result["answers"], result["metadata"]) == (1, PAIR, {"round": 2})
    assert (result["strategy"], result["n"], result["k"], result["selection"]) == (
        "crowd",
        8,
        4,
        "criticizing",
    )
    audit = await api.read(f"{response.headers['location']}/audit")
    assert (audit["comparison"], audit["contest"]["answers"]) == (result, PAIR)
    assert sorted(str(call["messages"]) for call in audit["calls"]) == sorted(
        str(asked.body["messages"]) for asked in provider.requests
    )


async def test_an_accepted_comparison_finishes_after_a_stop(configured, start, provider):
    provider.hold()
    async with running(Settings(**configured)) as first:
        place = (await submit(first, PAIR, params={"wait": 0})).headers["location"]
        await until(lambda: provider.requests)
    provider.release()
    assert (await (await start()).read(place, wait=30))["winner"] == 1


async def test_a_retry_pays_only_for_what_failed(api, provider):
    provider.on("compare_informed", error(400))
    failed = await compare(api, PAIR)
    script(provider)
    provider.requests.clear()
    retried = (await api.post(f"/v1/comparisons/{failed['id']}/retry")).json()
    assert (failed["status"], retried["winner"], retried["failure"]) == ("failed", 1, None)
    assert [asked.step for asked in provider.requests] == ["compare_informed"] * 2
    problem(await api.post(f"/v1/comparisons/{failed['id']}/retry"), 409, "not_failed")


async def test_an_idempotency_key_gives_one_comparison(api):
    key = {"Idempotency-Key": "once"}
    results = await asyncio.gather(*(compare(api, PAIR, headers=key) for _ in range(3)))
    assert len({result["id"] for result in results}) == 1
    problem(await submit(api, PAIR[::-1], headers=key), 409, "idempotency_key_reused")


async def test_the_list_is_filtered_and_paged(api):
    made = [
        await compare(api, PAIR, strategy=strategy, candidate_ids=[who, None])
        for strategy, who in (("vanilla", "li"), ("criteria", "li"), ("vanilla", "wu"))
    ]
    first = await api.read("/v1/comparisons", limit=2)
    rest = await api.read("/v1/comparisons", cursor=first["next"])
    assert first["items"] + rest["items"] == made[::-1]
    assert (await api.read("/v1/comparisons", strategy="vanilla", candidate_id="li"))["items"] == made[:1]
    assert (await api.read("/v1/comparisons", created_after=made[2]["created_at"]))["items"] == made[2:]


async def test_a_request_that_could_pass_the_budget_is_refused(start, provider):
    api = await start(comparison_max_calls=29)
    assert await dry_run(api, PAIR) == {
        "least_calls": 26,
        "most_calls": 30,
        "budget": 29,
        "within_budget": False,
    }
    assert "could take 30 model calls, and the budget is 29" in problem(
        await submit(api, PAIR), 422, "over_budget"
    )
    assert not provider.requests
    assert not (await api.read("/v1/comparisons"))["items"]
    assert (await compare(api, PAIR, k=2))["winner"] == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"answers": ["One."]}, "at least 2"),
        ({"answers": answers(*range(17))}, "at most 16"),
        ({"answers": None}, "either `answers` or `judgment_ids`"),
        ({"answers": ["a" * 20_001, "b"]}, "20000"),
        ({"strategy": "best"}, "'crowd', 'vanilla'"),
        ({"selection": "kind"}, "'criticizing'"),
        ({"k": 1}, "2 or more"),
        ({"k": True}, "integer"),
        ({"n": 0}, "greater than or equal to 1"),
        ({"crowd": [" "]}, "blank"),
        ({"candidate_ids": ["li"]}, "one entry for each"),
        ({"question": None}, "Give `question`"),
        ({"question_id": "q1"}, "brings its own `question`"),
    ],
)
async def test_bad_input_is_refused_with_its_cause(api, fields, cause):
    response = await api.post("/v1/comparisons", json={"question": QUESTION, "answers": PAIR} | fields)
    assert cause in problem(response, 422, "invalid_request")


async def test_with_no_language_model_it_is_refused(start, monkeypatch):
    monkeypatch.setattr("app.judging.pipeline.Pipeline.load", lambda _: asyncio.sleep(0))
    api = await start(llm_base_url=None, llm_model=None)
    for params in ({}, {"dry_run": True}):
        assert "JUDGE_LLM_MODEL" in problem(await submit(api, PAIR, params=params), 422, "llm_required")


async def test_only_content_holds_the_answers(api, provider, database_url):
    provider.on("compare_informed", {"analysis": "A zebra.", "winner": "tie"})
    texts = [f"A zebra worth {worth}" for worth in (35, 55)]
    await compare(api, texts, candidate_ids=["zebra", None], metadata={"zebra": 1}, criteria="zebra")
    with connect(database_url) as connection:
        holders = {
            table.info["kind"]
            for table in metadata.tables.values()
            if "zebra" in str(connection.execute(table.select()).all())
        }
    assert holders == {"content"}

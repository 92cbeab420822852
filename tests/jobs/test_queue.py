import asyncio
import re
import signal
import time
from contextlib import aclosing

import pytest

from app.db.engine import Database
from app.db.traffic import SharedTraffic
from app.judgments import store
from app.providers.throttle import Allowance
from app.settings import Settings
from tests.support.api import ANSWER, QUESTION, problem, running, until
from tests.support.databases import POSTGRES, connect
from tests.support.processes import serving, wait_for, working
from tests.support.provider import depth, error

pytestmark = pytest.mark.anyio

on_postgres = pytest.mark.skipif(not POSTGRES, reason="processes share limits through Postgres")


def jobs_in(database_url):
    with connect(database_url) as connection:
        return connection.exec_driver_sql(
            f"SELECT * FROM {'procrastinate_jobs' if POSTGRES else 'leased_jobs'}"
        ).all()


async def test_a_job_is_stored_with_its_answer_holds_only_ids_and_goes_when_done(
    start, provider, database_url
):
    api = await start(takeover_seconds=1)
    provider.hold()
    for wait in (0, 0.01):
        await api.submit(wait=wait, candidate_id="speeds")
    assert (len(jobs_in(database_url)), "speeds" in str(jobs_in(database_url))) == (2, False)
    provider.release()
    await until(lambda: not jobs_in(database_url))
    assert len(provider.requests) <= 6


async def test_a_living_process_keeps_its_slow_jobs(start, provider):
    api, _ = await start(takeover_seconds=2), await start(takeover_seconds=2)
    provider.latency = 3
    assert ((await api.judge())["score"], len(provider.requests)) == (2, 3)


@pytest.mark.parametrize("wait", [0, 0.01])
async def test_what_a_stopping_process_cannot_finish_is_handed_on_at_once(configured, start, provider, wait):
    provider.hold()
    async with running(Settings(**configured, takeover_seconds=600)) as first:
        pending = (await first.submit(wait=wait)).json()
        await until(lambda: len(provider.requests) == 3)
    provider.release()
    assert (await (await start()).read(f"/v1/judgments/{pending['id']}", wait=30))["score"] == 2


def test_a_worker_serves_an_api_that_has_none_and_drains_on_sigterm(configured, provider):
    with serving("--no-worker", **configured) as api:
        place = api.post("/v1/judgments?wait=0", json=QUESTION | {"answer": ANSWER}).headers["location"]
        assert (api.get(place, params={"wait": 0.7}).json()["status"], provider.requests) == ("pending", [])
        provider.hold()
        with working(**configured | {"drain_seconds": 60}) as worker:
            wait_for(lambda: len(provider.requests) == 3)
            worker.send_signal(signal.SIGTERM)
            time.sleep(0.3)
            provider.release()
            assert worker.wait(60) == 0
        assert api.get(place).json()["score"] == 2


async def test_a_full_backlog_refuses_new_answers_and_still_knows_a_resend(start, provider):
    api = await start(max_live_backlog=2, max_batch_backlog=3, takeover_seconds=1)
    provider.hold()
    first = await api.submit(wait=0, headers={"Idempotency-Key": "k"})
    batch = {"items": [QUESTION | {"answer": ANSWER}] * 3}
    assert (
        (await api.post("/v1/batches", json=batch)).status_code
        == (await api.submit(wait=0)).status_code
        == 202
    )
    for refused in (await api.submit(wait=0), await api.post("/v1/batches", json=batch)):
        problem(refused, 503, "backlog_full")
        assert int(refused.headers["retry-after"]) > 0
    assert (await api.submit(wait=0, headers={"Idempotency-Key": "k"})).json()["id"] == first.json()["id"]
    provider.release()
    await until(lambda: "live" not in api.runtime.runner.keeper.backlog and not api.runtime.runner.running)
    await api.runtime.runner.keeper.beat()
    assert (await api.judge())["score"] == 2


async def test_one_answers_fault_does_not_fail_those_stored_with_it(api):
    same = [api.submit(headers={"Idempotency-Key": "k"}) for _ in range(5)]
    replies = await asyncio.gather(*same, *(api.submit(f"{ANSWER} {n}") for n in range(5)))
    assert [reply.json()["score"] for reply in replies] == [2] * 10
    assert len((await api.read("/v1/judgments"))["items"]) == 6


async def test_a_result_that_cannot_be_stored_ends_as_a_failure(api, monkeypatch):
    monkeypatch.setattr(store, "result_rows", lambda *_: 1 / 0)
    assert (await api.judge())["failure"]["code"] == "internal_error"


async def test_metrics_count_what_happened(start_with, provider):
    api = await start_with("prices.scripted = {input = 1000000}")
    provider.on("depth", depth(), error(401))
    for answer in (ANSWER, "Another."):
        await api.judge(answer)
    found = dict(re.findall(r"^answer_judge_(\S+) (\S+)$", (await api.get("/metrics")).text, re.MULTILINE))
    assert found['failures_total{code="provider_auth",kind="judgment"}'] == "1.0"
    assert (
        found['tokens_total{direction="input",model="scripted"}']
        == found['cost_total{model="scripted"}']
        == "500.0"
    )
    assert found['request_seconds_count{method="POST",route="/v1/judgments",status="201"}'] == "2.0"
    assert {'queue_depth{lane="batch"}', 'queue_age_seconds{lane="live"}'} <= found.keys()


@on_postgres
async def test_a_providers_limits_hold_across_processes(database_url):
    async with aclosing(Database(database_url)) as db:
        one, other = SharedTraffic(db), SharedTraffic(db)
        taken = await asyncio.gather(*(each.take(Allowance("a", 5, None), 1) for each in (one, other) * 5))
        assert sum(map(bool, taken)) == 5
        settle = await one.take(by_tokens := Allowance("b", None, 100), 90)
        assert not await other.take(by_tokens, 20)
        await settle(50)
        assert await other.take(by_tokens, 20)
        assert await SharedTraffic(db, window=0).take(Allowance("a", 5, None), 1)


@on_postgres
async def test_a_429_in_one_process_pauses_the_others(start, provider):
    one, other = await start(llm_retries=0), await start()
    provider.on("depth", error(429, headers={"Retry-After": "3"}), depth())
    await one.judge()
    limited = provider.asked("depth")[0]
    await until(lambda: other.runtime.traffic._paused_until)
    await other.judge("Another.")
    assert provider.requests[-3].at - limited.at > 2.9

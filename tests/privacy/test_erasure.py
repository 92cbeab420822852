import asyncio
import io
import random
import re
import sqlite3
from contextlib import closing
from datetime import timedelta
from functools import partial
from uuid import uuid4

import pytest

from app.db.base import now
from app.judgments import store
from app.judgments.service import Judgments
from app.privacy import service
from app.privacy.scrub import Scrubber
from app.settings import Settings
from tests.interviews.bank import begin, stock
from tests.privacy.traces import dump, leave_traces, path_of
from tests.support.api import problem, running, until

pytestmark = pytest.mark.anyio


async def statuses(api):
    return sorted(judgment["status"] for judgment in (await api.read("/v1/judgments"))["items"])


async def test_an_erased_candidate_is_in_no_dump_and_no_log(start, provider, database_url, capsys):
    api = await start(log_level="debug")
    await stock(api)
    judged, _, candidate = await leave_traces(api, provider, "zebra", "zebra@example.com")
    await leave_traces(api, provider, "walrus", "walrus@example.com")
    kept = await api.read(f"{path_of('walrus@example.com')}/export")
    assert "zebra" in dump(database_url)
    erased = await api.delete(path_of("zebra@example.com"))
    assert erased.json() == {"erased": {"interviews": 1, "judgments": 4}}
    log = capsys.readouterr().err
    assert ("zebra" in dump(database_url), "zebra" in log, '"erased"' in log) == (False, False, True)
    assert await statuses(api) == ["completed"] * 4 + ["erased"] * 4
    after = await api.read(f"{path_of('walrus@example.com')}/export")
    assert after | {"exported_at": None} == kept | {"exported_at": None}
    assert (await api.audit(judged))["judgment"]["score"] is None
    report = await candidate.report()
    assert (report["interview"]["status"], report["items"][0]["status"]) == ("erased", "erased")
    assert report["total"]["percent"] is None
    assert (await api.get(f"{candidate.path}/report.html")).is_success
    problem(await candidate.send(2, "zebra again"), 409, "erased")
    problem(await api.delete(path_of("zebra@example.com")), 404, "not_found")


@pytest.mark.parametrize("which", [0, 1])
async def test_erasing_a_judgment_erases_each_other_that_holds_its_answer(api, provider, database_url, which):
    await stock(api)
    *pair, candidate = await leave_traces(api, provider, "zebra", "ann")
    for count in ({"judgments": 2}, {}):
        assert (await api.delete(f"/v1/judgments/{pair[which]['id']}")).json() == {"erased": count}
    assert ("I am zebra" in dump(database_url), "First zebra" in dump(database_url)) == (False, True)
    answers = (await api.read("/v1/judgments", interview_id=candidate.interview["id"]))["items"]
    await api.delete(f"/v1/judgments/{answers[which]['id']}")
    assert re.findall("First zebra|Second zebra", dump(database_url)) == []
    assert (await candidate.next())["position"] == 2
    assert (await api.delete(candidate.path)).json() == {"erased": {"interviews": 1}}
    assert "zebra" not in dump(database_url)
    problem(await api.delete(f"/v1/judgments/{uuid4()}"), 404, "not_found")


async def test_erasing_an_interview_erases_its_answers(api, database_url):
    await stock(api)
    candidate = await begin(api)
    await candidate.answer(1, "zebra")
    assert (await api.delete(candidate.path)).json() == {"erased": {"interviews": 1, "judgments": 1}}
    assert "zebra" not in dump(database_url)


@pytest.mark.parametrize("erased_by", ["this process", "another process"])
async def test_calls_in_flight_are_stopped(api, start, provider, database_url, erased_by):
    eraser = api if erased_by == "this process" else await start()
    provider.hold()
    waiting = asyncio.create_task(api.submit("zebra", candidate_id="ann"))
    await until(lambda: len(provider.requests) >= 3)
    await eraser.delete(path_of("ann"))
    async with asyncio.timeout(10):
        assert (await waiting).json()["status"] == "erased"
    await until(lambda: not provider._in_flight)
    assert "zebra" not in dump(database_url)


async def test_a_verdict_that_comes_after_the_erasure_is_dropped(start, provider, database_url, monkeypatch):
    monkeypatch.setattr(service, "_WATCH_SECONDS", 600)
    api, eraser = await start(), await start()
    provider.hold()
    await api.submit("zebra", candidate_id="ann", wait=0)
    await until(lambda: len(provider.requests) >= 3)
    await eraser.delete(path_of("ann"))
    provider.release()
    await until(lambda: not api.runtime.runner.running)
    assert (await statuses(api), "zebra" in dump(database_url)) == (["erased"], False)


async def test_a_regrade_that_an_erasure_overtakes_is_refused(api, database_url, monkeypatch):
    judged = await api.judge("zebra")
    judgments = api.runtime.of(Judgments)
    submit = judgments._submit

    async def overtaken(*arguments, **options):
        await api.delete(f"/v1/judgments/{judged['id']}")
        return await submit(*arguments, **options)

    monkeypatch.setattr(judgments, "_submit", overtaken)
    problem(await api.post(f"/v1/judgments/{judged['id']}/regrade"), 409, "erased")
    assert "zebra" not in dump(database_url)


async def test_answers_that_race_an_erasure_leave_nothing(api, start, database_url):
    await stock(api)
    eraser = await start()
    candidates = [await begin(api, candidate_id=f"c{n}", mode="assessment") for n in range(3)]
    await asyncio.gather(
        *(each.send(position, "zebra") for each in candidates for position in (1, 2, 3)),
        *(eraser.delete(path_of(f"c{n}")) for n in range(3)),
    )
    await until(lambda: not api.runtime.runner.running)
    assert "zebra" not in dump(database_url)


async def test_a_cached_reply_goes_with_its_owner_and_whoever_reused_it_keeps_their_own(api, provider):
    await api.judge(candidate_id="ann")
    reuser = await api.judge(candidate_id="bob")
    audit, paid = await api.audit(reuser), len(provider.requests)
    assert all(call["cached"] for call in audit["calls"])
    await api.delete(path_of("ann"))
    assert await api.audit(reuser) == audit
    await api.judge(candidate_id="cy")
    assert len(provider.requests) == 2 * paid


async def test_an_id_may_hold_any_character_and_matches_only_itself(api):
    ids = ["a", "a\n", "a/", "/a", "A", "a/export", "a/../b", "张 三?#%2F", "%", "x\ny"]
    for candidate_id in ids:
        await api.judge("", candidate_id=candidate_id)
    for candidate_id in reversed(ids):
        (held,) = (await api.read(f"{path_of(candidate_id)}/export"))["judgments"]
        assert held["judgment"]["candidate_id"] == candidate_id
        assert (await api.delete(path_of(candidate_id))).json() == {"erased": {"judgments": 1}}
    problem(await api.delete(path_of("\x00")), 404, "not_found")


async def test_the_retention_period_erases_what_is_older_and_nothing_else(
    api, start, database_url, monkeypatch
):
    with monkeypatch.context() as patch:
        old = partial(store.Arrival, created_at=now() - timedelta(days=31))
        patch.setattr("app.judgments.service.Arrival", old)
        await api.judge("zebra")
    await api.judge("walrus")
    await start(retention_days=30)
    async with asyncio.timeout(20):
        while await statuses(api) != ["completed", "erased"] or "zebra" in dump(database_url):
            await asyncio.sleep(0.05)
    assert "walrus" in dump(database_url)


async def test_scrubbing_clears_the_copies_that_sqlite_leaves_in_its_pages(tmp_path):
    path, draw = tmp_path / "some.db", random.Random(1)
    markers = [f"<{draw.getrandbits(48):012x}>" for _ in range(10_000)]

    def left():
        held = b"".join(file.read_bytes() for file in tmp_path.iterdir()).decode("latin-1")
        return set(markers[::2]) & set(re.findall(r"<\w{12}>", held))

    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; CREATE TABLE words (text TEXT UNIQUE)"
        )
        with connection:
            connection.executemany("INSERT INTO words VALUES (?)", zip(markers))
            connection.executemany("DELETE FROM words WHERE text = ?", zip(markers[::2]))
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        assert left()
        await Scrubber(path).scrub()
        assert not left()


def test_the_command_asks_before_it_erases(command, configured, monkeypatch):
    async def judged():
        async with running(Settings(**configured)) as api:
            await api.judge("zebra", candidate_id="..")

    asyncio.run(judged())
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert command("erase", "..").status == 1
    assert "zebra" in command("export", "candidate", "..").out
    assert command("erase", "..", "--yes").out == "Erased judgments: 1\n"
    assert "zebra" not in dump(configured["database_url"])
    assert "Nothing is held" in command("export", "candidate", "..").err

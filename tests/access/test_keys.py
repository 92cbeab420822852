import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import event

from app.access import keys, limits
from app.access.service import Access
from app.db.base import metadata, now
from app.errors import UnauthorizedError
from tests.access.callers import bearer, new_key
from tests.support.api import problem
from tests.support.databases import connect

pytestmark = pytest.mark.anyio


async def test_a_key_made_by_the_command_closes_a_running_service(api, command, database_url):
    await api.judge()
    made = await asyncio.to_thread(command, "keys", "create", "招聘网站", "--role", "client")
    secret = made.out.splitlines()[0]
    problem(await api.submit(), 401, "unauthorized")
    problem(await api.submit(headers=bearer(secret[:-1])), 401, "unauthorized")
    await api.judge(headers=bearer(secret))
    listing = (await asyncio.to_thread(command, "keys", "list")).out
    assert listing.split()[-6:-3] == ["招聘网站", "client", "600"]
    with connect(database_url) as connection:
        stored = str([connection.execute(table.select()).all() for table in metadata.tables.values()])
    assert secret[4:] not in stored + listing


async def test_revoking_the_last_key_leaves_the_service_closed(api, start, command):
    headers = await new_key(api, "admin", name="only")
    await api.judge(headers=headers)
    assert (await asyncio.to_thread(command, "keys", "revoke", "only")).status == 0
    for process in (api, await start()):
        assert not await process.runtime.of(Access).is_open()
        for sent in (headers, {}):
            problem(await process.submit(headers=sent), 401, "unauthorized")


def test_the_commands_name_what_is_wrong(command):
    assert command("keys", "list").out == "No key is stored.\n"
    assert command("keys", "create", "site", "--role", "Client", "--per-minute", "0").status == 0
    assert "no limit" in command("keys", "list").out
    assert command("keys", "limit", "site", "77").status == 0
    assert "77" in command("keys", "list").out
    for arguments, cause in {
        ("create", "site", "--role", "client"): "Choose another name",
        ("create", "other", "--role", "candidate"): "'admin', 'reviewer' or 'client'",
        ("create", " ", "--role", "client"): "Must not be blank",
        ("revoke", "nobody"): "No key is named 'nobody'",
    }.items():
        result = command("keys", *arguments)
        assert (result.status, cause in result.err) == (1, True), result.err


def test_a_stored_key_lets_the_service_listen_on_the_network(command, monkeypatch):
    hosts = []
    monkeypatch.setattr("uvicorn.run", lambda app, host, **_: hosts.append(host))
    assert "keys create" in command("serve", "--host", "0.0.0.0").err
    command("keys", "create", "site", "--role", "client")
    assert command("serve", "--host", "0.0.0.0").status == 0
    assert hosts == ["0.0.0.0"]


async def test_a_sign_in_ends_with_its_key(start):
    api = await start()
    access = api.runtime.of(Access)
    anyone = await access.identify(None)
    assert await access.recheck(anyone.id) == anyone
    reviewer = await access.identify(
        await keys.create(api.runtime.db, keys.NewKey(name="li", role="reviewer"))
    )
    assert (reviewer.role, reviewer.name) == ("reviewer", "li")
    assert await access.recheck(reviewer.id) == reviewer
    first, same, changed = [(await start(api_key=key)).runtime.of(Access) for key in ("one", "one", "two")]
    admin = await first.identify("one")
    assert await same.recheck(admin.id) == admin
    await keys.revoke(api.runtime.db, "li")
    for checker, caller in ((access, anyone), (access, reviewer), (changed, admin), (access, admin)):
        with pytest.raises(UnauthorizedError):
            await checker.recheck(caller.id)


async def test_the_admin_key_of_the_environment_costs_no_query(start):
    api = await start(api_key="the-admin-key")
    task, statements = asyncio.current_task(), []

    def note(_connection, _cursor, statement, *_):
        if asyncio.current_task() is task:
            statements.append(statement)

    event.listen(api.runtime.db.engine.sync_engine, "before_cursor_execute", note)
    for _ in range(keys.DEFAULT_PER_MINUTE + 1):
        await api.runtime.of(Access).admit("the-admin-key")
    assert statements == []
    await api.get("/readyz")
    assert statements


async def test_a_rate_limit_holds_across_processes_and_ends_with_its_minute(start, monkeypatch):
    processes = [await start(), await start()]
    headers = await new_key(processes[0], "reviewer", per_minute=5)
    replies = await asyncio.gather(*(api.get("/v1/judgments", headers=headers) for api in processes * 4))
    assert sorted(reply.status_code for reply in replies) == [200] * 5 + [429] * 3
    refused = await processes[0].get("/v1/judgments", headers=headers)
    assert "5 requests a minute" in problem(refused, 429, "rate_limited")
    wait = int(refused.headers["retry-after"])
    assert 1 <= wait <= 60
    other = await new_key(processes[0], "reviewer")
    assert (await processes[0].get("/v1/judgments", headers=other)).status_code == 200
    monkeypatch.setattr(limits, "now", lambda: now() + timedelta(seconds=wait))
    assert (await processes[1].get("/v1/judgments", headers=headers)).status_code == 200

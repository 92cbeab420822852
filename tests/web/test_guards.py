import re

import pytest

from app.access import keys
from app.db.engine import Database
from app.judgments.service import Judgments
from tests.access.callers import new_key
from tests.support.api import problem
from tests.support.processes import free_port

pytestmark = pytest.mark.anyio

SITE = "https://hire.example"


async def test_with_a_key_the_api_needs_it_and_the_probes_do_not(start):
    api = await start(api_key="the-admin-key")
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        response = await api.submit(headers=headers)
        problem(response, 401, "unauthorized")
        assert response.headers["www-authenticate"] == "Bearer"
    assert (await api.judge(headers={"Authorization": "Bearer the-admin-key", "Host": "judge.example"}))[
        "score"
    ] == 2
    for path in ("/healthz", "/readyz", "/docs", "/openapi.json"):
        assert (await api.get(path)).status_code == 200


@pytest.mark.parametrize("host", ["rebound.example", "127.0.0.1.example", "localhost.example:8000", "["])
async def test_with_no_key_a_foreign_host_is_refused(api, host):
    problem(await api.submit(headers={"Host": host}), 403, "foreign_host")


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000", "[::1]:8000"])
async def test_with_no_key_only_the_services_own_pages_may_call(api, host):
    await api.judge(headers={"Host": host, "Origin": f"http://{host}"})
    for origin in (SITE, "null"):
        problem(await api.submit(headers={"Host": host, "Origin": origin}), 403, "foreign_origin")


async def test_an_allowed_origin_can_call_and_read_errors(start):
    api = await start(cors_origins=f"http://localhost:3000, {SITE}/")
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "idempotency-key"}
    preflight = await api.options("/v1/judgments", headers={"Origin": SITE, **asking})
    judged, refused = (
        await api.submit(headers={"Origin": SITE}),
        await api.submit(None, headers={"Origin": SITE}),
    )
    assert [r.headers["access-control-allow-origin"] for r in (preflight, judged, refused)] == [SITE] * 3
    assert "Location" in judged.headers["access-control-expose-headers"]
    stranger = await api.options("/v1/judgments", headers={"Origin": "https://other.example", **asking})
    assert "access-control-allow-origin" not in stranger.headers


async def test_readiness_follows_the_database_and_calls_no_provider(api, provider):
    assert await api.read("/readyz") == {"status": "ok"}
    away = Database(f"postgresql://127.0.0.1:{free_port()}/none")
    await api.runtime.db.aclose()
    vars(api.runtime.db).update(vars(away))
    problem(await api.get("/readyz"), 503, "database_unavailable")
    problem(await api.submit(), 503, "database_unavailable")
    assert await api.read("/healthz") == {"status": "ok"}
    assert provider.requests == []


async def test_a_crash_is_a_problem_document_and_the_log_holds_no_text(api, monkeypatch, capsys):
    async def broken(self, query):
        raise RuntimeError(query.candidate_id)

    monkeypatch.setattr(Judgments, "page", broken)
    problem(await api.get("/v1/judgments?candidate_id=private"), 500, "internal_error")
    log = capsys.readouterr().err
    assert "RuntimeError" in log
    assert "private" not in log


async def test_the_docs_page_needs_nothing_from_outside(api):
    assets = re.findall(r'(?:src|href)="([^"]+)"', (await api.get("/docs")).text)
    assert len(assets) == 3
    for asset in assets:
        assert asset.startswith("/")
        assert (await api.get(asset)).status_code == 200


async def test_a_stored_key_lets_other_hosts_call_and_revoking_it_lets_nobody_in(api):
    remote = {"Host": "judge.example", "Origin": SITE}
    headers = await new_key(api, "client", name="site")
    await api.judge(headers=remote | headers)
    await keys.revoke(api.runtime.db, "site")
    problem(await api.submit(headers=remote), 401, "unauthorized")

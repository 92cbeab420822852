"""Every route, with every kind of caller. The routes come from the application, so a new one is walked too."""

import re
from uuid import UUID, uuid4

import pytest
from fastapi.routing import iter_route_contexts

from app.access import tokens
from app.access.rules import Rule
from tests.access.callers import bearer, new_key
from tests.interviews.bank import begin, stock

pytestmark = pytest.mark.anyio

PUBLIC = {
    "/",
    "/healthz",
    "/readyz",
    "/docs",
    "/docs/oauth2-redirect",
    "/openapi.json",
    "/static-offline-docs",
}
"""They hold nothing that is stored."""

SIGN_IN = "/review"
"""These pages take a session cookie. Without one, each must refuse or lead to the sign-in."""
SIGN_IN_PUBLIC = {"GET /review/assets/{name}", "GET /review/sign-in", "POST /review/sign-in"}

CANDIDATE_REACHES = {
    "GET /v1/interviews/{id}",
    "GET /v1/interviews/{id}/next",
    "POST /v1/interviews/{id}/answers",
    "GET /v1/interviews/{id}/answers/{position}",
    "POST /v1/interviews/{id}/finish",
    "GET /v1/interviews/{id}/report",
    "GET /v1/interviews/{id}/report.html",
}
CLIENT_REACHES = CANDIDATE_REACHES | {
    "POST /v1/interviews",
    "POST /v1/interviews/{id}/token",
    "GET /v1/policies",
    "GET /metrics",
    "POST /v1/batches",
    "GET /v1/batches/{id}",
    "GET /v1/batches/{id}/results",
    "POST /v1/batches/{id}/cancel",
    "POST /v1/batches/{id}/retry",
    "POST /v1/comparisons",
    "GET /v1/comparisons/{id}",
    "POST /v1/comparisons/{id}/retry",
    "POST /v1/judgments",
    "GET /v1/judgments/{id}",
    "POST /v1/judgments/{id}/retry",
}


def routes_of(app):
    """Each method and path, with the roles that its rules let in, or None if it has no rule."""
    found = {}
    for route in iter_route_contexts(app.routes):
        rules = [
            d.dependency.roles for d in getattr(route, "dependencies", ()) if isinstance(d.dependency, Rule)
        ]
        path = route.path_format.removesuffix("/{path}")
        for method in (route.methods or {"GET"}) - {"HEAD"}:
            found[f"{method} {path}"] = frozenset.intersection(*rules) if rules else None
    return found


def unruled(app):
    paths = {route: route.split()[1] for route, roles in routes_of(app).items() if roles is None}
    return {route for route, path in paths.items() if path not in PUBLIC and not path.startswith(SIGN_IN)}


def reached_by(app, role):
    return {route for route, roles in routes_of(app).items() if roles and role in roles}


async def call(api, route, headers, subject_id):
    method, path = route.split()
    return await api.request(method, re.sub(r"{\w+}", "1", path.replace("{id}", subject_id)), headers=headers)


async def test_every_route_has_a_rule_and_a_new_one_without_is_found(api):
    assert unruled(api.app) == set()
    api.app.get("/v1/new")(lambda: None)
    assert unruled(api.app) == {"GET /v1/new"}


async def test_what_tokens_and_client_keys_reach_is_what_was_meant(api):
    assert reached_by(api.app, "candidate") == CANDIDATE_REACHES
    assert reached_by(api.app, "client") == CLIENT_REACHES
    erasing_or_exporting = re.compile(r"DELETE |.*/candidates/")
    assert [route for route in reached_by(api.app, "reviewer") if erasing_or_exporting.match(route)] == []


async def test_each_route_lets_in_exactly_the_callers_of_its_rule(start):
    api, admin = await start(api_key="the-admin-key"), bearer("the-admin-key")
    await stock(api, admin)
    own, other, late = [await begin(api, admin) for _ in range(3)]
    async with api.runtime.db.write() as connection:
        expired, _ = await tokens.issue(connection, UUID(late.interview["id"]), -1)
    keys = {role: await new_key(api, role, per_minute=None) for role in ("admin", "reviewer", "client")}
    own_id, unknown_id = own.interview["id"], str(uuid4())
    walked, expected = {}, {}
    for route, roles in routes_of(api.app).items():
        if roles is None:
            continue
        callers = {
            "no key": ({}, own_id, 401),
            "wrong key": (bearer("ajk_wrong"), own_id, 401),
            "expired token": (bearer(expired), late.interview["id"], 401),
            "another interview's token": (other.headers, own_id, 403),
            "own token": (own.headers, own_id, "in" if "candidate" in roles else 403),
            "JUDGE_API_KEY": (admin, unknown_id, "in"),
            **{role: (headers, unknown_id, "in" if role in roles else 403) for role, headers in keys.items()},
        }
        for name, (headers, subject_id, outcome) in callers.items():
            status = (await call(api, route, headers, subject_id)).status_code
            walked[route, name] = status if status in {401, 403, 429, 500} else "in"
            expected[route, name] = outcome
    assert walked == expected


async def test_no_page_is_shown_without_signing_in(start):
    api = await start(api_key="the-admin-key")
    await stock(api, bearer("the-admin-key"))
    candidate = await begin(api, bearer("the-admin-key"))
    client = await new_key(api, "client")
    for route in routes_of(api.app).keys() - SIGN_IN_PUBLIC:
        if route.split()[1].startswith(SIGN_IN):
            for headers in ({}, candidate.headers, client):
                response = await call(api, route, headers, str(uuid4()))
                assert response.status_code in {401, 403} or "sign-in" in response.headers.get(
                    "location", ""
                ), route

"""The application, called in process."""

import asyncio
from contextlib import asynccontextmanager

import httpx

from app.main import create_app

QUESTION = {
    "question": "What is a database index?",
    "key_points": ["it speeds up reads", "it takes space", "it slows down writes"],
    "type": "fact",
}
ANSWER = "Well, it speeds up reads and it takes space."


class Api(httpx.AsyncClient):
    async def submit(self, answer=ANSWER, *, wait=30, headers=None, **fields):
        body = QUESTION | {"answer": answer} | fields
        return await self.post("/v1/judgments", json=body, params={"wait": wait}, headers=headers)

    async def judge(self, answer=ANSWER, **fields):
        response = await self.submit(answer, **fields)
        assert response.status_code == 201, response.text
        return response.json()

    async def read(self, path, **params):
        response = await self.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    async def audit(self, judgment):
        return await self.read(f"/v1/judgments/{judgment['id']}/audit")


@asynccontextmanager
async def running(settings):
    app = create_app(settings)
    async with (
        app.router.lifespan_context(app),
        Api(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as api,
    ):
        api.app, api.runtime = app, app.state.runtime
        yield api


def problem(response, status, code):
    """Check a problem document, and return its detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert (response.json()["status"], response.json()["code"]) == (status, code)
    return response.json()["detail"]


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)

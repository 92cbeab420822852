"""Judged answers with people's scores."""

import asyncio

import pytest

from app.calibrating import apart, child
from tests.support.api import QUESTION

POINTS = QUESTION["key_points"]


@pytest.fixture(autouse=True)
def statistics_in_this_process(request, monkeypatch):
    """A process of its own spends a second on imports, so only the tests that ask for it start one."""
    if "apart" not in request.node.name:
        monkeypatch.setattr(apart, "_reply", lambda *asked: asyncio.to_thread(child.reply, *asked))


def answer(number, extra=""):
    """The scripted judge credits `number % 4` of its three points."""
    return f"Answer {number}: {', '.join(POINTS[: number % 4]) or 'something else'}. {extra}".strip()


def lenient(number):
    return 40 + number % 4 * 18 + number % 5


async def label(api, judgment, percent, rater="Mei", **fields):
    body = {"rater": rater, "percent": percent, **fields}
    response = await api.post(f"/v1/judgments/{judgment['id']}/labels", json=body)
    assert response.status_code == 201, response.text
    return response.json()


async def graded(api, numbers, human=lenient, text=answer, picked="random", **fields):
    judgments = await asyncio.gather(*(api.judge(text(number), **fields) for number in numbers))
    for number, judgment in zip(numbers, judgments, strict=True):
        await label(api, judgment, human(number), picked=picked)
    return judgments


async def post(api, path, status=201, **body):
    response = await api.post(f"/v1/{path}", json=body)
    assert response.status_code == status, response.text
    return response.json()

import asyncio
import base64
import json

import pytest
from standardwebhooks import Webhook

from app.errors import SetupError
from tests.interviews.bank import begin, stock
from tests.support.api import ANSWER, QUESTION, until
from tests.support.provider import Provider, Raw, error

pytestmark = pytest.mark.anyio

OLD, NEW = (f"whsec_{base64.b64encode(letter * 32).decode()}" for letter in (b"a", b"b"))


@pytest.fixture
def receiver():
    with Provider() as receiver:
        receiver.on("unknown", Raw())
        yield receiver


@pytest.fixture
async def api(start, receiver):
    return await start(webhook_url=f"{receiver.url}/hook", webhook_secret=f"{OLD} {NEW}")


def told(receiver):
    """What came, once the standard's own library has checked it under each secret."""
    for secret in (OLD, NEW):
        bodies = [Webhook(secret).verify(asked.raw, asked.headers) for asked in receiver.requests]
    assert all(body.keys() == {"type", "timestamp", "data"} for body in bodies)
    return [(body["type"], json.dumps(body["data"])) for body in bodies]


def about(event, subject):
    return event, json.dumps({"id": subject["id"]})


async def test_each_ending_is_told_once_signed_and_by_id_alone(api, receiver, provider):
    completed = await api.judge()
    batch = (await api.post("/v1/batches", json={"items": [QUESTION | {"answer": ANSWER}]})).json()
    await stock(api)
    interview = (await begin(api)).interview
    for _ in range(2):
        await api.post(f"/v1/interviews/{interview['id']}/finish")
    provider.on("fast", error(401))
    failed = await api.judge(policy="fast")
    await until(lambda: len(receiver.requests) >= 4)
    assert sorted(told(receiver)) == [
        about("batch.finished", batch),
        about("interview.finished", interview),
        about("judgment.completed", completed),
        about("judgment.failed", failed),
    ]


async def test_an_interview_is_told_of_once_its_last_answer_is_judged(start, receiver, provider):
    api = await start(
        webhook_url=receiver.url, webhook_secret=f"{OLD} {NEW}", webhook_events="interview.finished"
    )
    await stock(api)
    candidate = await begin(api)
    provider.hold()
    await candidate.call("POST", "/answers", {"position": 1, "answer": ANSWER}, wait=0)
    await candidate.call("POST", "/finish")
    await asyncio.sleep(0.7)
    assert (len(provider.requests), receiver.requests) == (3, [])
    provider.release()
    await until(lambda: receiver.requests)
    assert told(receiver) == [about("interview.finished", candidate.interview)]


async def test_a_delivery_is_retried_under_one_id_and_follows_no_redirect(api, receiver, monkeypatch):
    monkeypatch.setattr("app.webhooks.service._WAITS", (0, 0, 0))
    receiver.on("unknown", Raw(status=500), Raw(status=307, headers={"Location": "/elsewhere"}), Raw())
    judgment = await api.judge()
    await until(lambda: len(receiver.requests) == 3)
    assert told(receiver) == [about("judgment.completed", judgment)] * 3
    assert len({(asked.path, asked.headers["webhook-id"]) for asked in receiver.requests}) == 1


@pytest.mark.parametrize("secret", [None, "hunter2", "whsec_c2hvcnQ="])
async def test_an_address_needs_a_proper_secret(start, receiver, secret):
    with pytest.raises(SetupError, match="JUDGE_WEBHOOK_SECRET"):
        await start(webhook_url=receiver.url, webhook_secret=secret)

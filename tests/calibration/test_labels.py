from uuid import UUID, uuid4

import pytest

from app.calibration.labels.store import overrides_of
from tests.support.api import problem
from tests.support.provider import error

pytestmark = pytest.mark.anyio


def labels(judgment):
    return f"/v1/judgments/{judgment['id']}/labels"


async def test_labels_keep_their_history_and_leave_the_judgment_alone(api):
    judgment = await api.judge()
    for body in (
        {"rater": "Mei", "percent": 50, "note": "Thin."},
        {"rater": "Tom", "score": 1.5, "point_hits": [True, None, False], "picked": "doubtful"},
        {"rater": "mei ", "percent": 80},
    ):
        assert (await api.post(labels(judgment), json=body)).status_code == 201
    history = (await api.read(labels(judgment)))["items"]
    assert [(label["rater"], label["percent"], label["current"], label["picked"]) for label in history] == [
        ("mei", 80, True, "random"),
        ("Tom", 50, True, "doubtful"),
        ("Mei", 50, False, "random"),
    ]
    assert await api.read(f"/v1/judgments/{judgment['id']}") == judgment


async def test_an_override_stands_until_its_rater_replaces_it(api):
    judgment = await api.judge()

    async def in_force_after(**body):
        await api.post(labels(judgment), json=body)
        async with api.runtime.db.read() as connection:
            return [
                label.percent for label in (await overrides_of(connection, [UUID(judgment["id"])])).values()
            ]

    assert await in_force_after(rater="a", percent=10, override=True) == [10]
    assert await in_force_after(rater="b", percent=20) == [10]
    assert await in_force_after(rater="b", percent=30, override=True) == [30]
    assert await in_force_after(rater="b", percent=30) == [10]
    assert await in_force_after(rater="a", percent=10) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"percent": 101}, "less than or equal to 100"),
        ({"percent": True}, "valid number"),
        ({"score": 3.5}, "from 0 to 3"),
        ({"score": -1}, "from 0 to 3"),
        ({}, "`percent` or `score`"),
        ({"percent": 10, "score": 1}, "not both"),
        ({"percent": 10, "point_hits": [True]}, "has 3 key points"),
        ({"percent": 10, "rater": " "}, "blank"),
    ],
)
async def test_a_bad_label_is_refused_with_the_cause(api, body, cause):
    judgment = await api.judge()
    assert cause in problem(
        await api.post(labels(judgment), json={"rater": "a"} | body), 422, "invalid_request"
    )
    assert (await api.read(labels(judgment)))["items"] == []


async def test_only_a_completed_judgment_can_be_labelled(api, provider):
    label = {"rater": "a", "percent": 10}
    provider.on("depth", error(401))
    assert "failed" in problem(await api.post(labels(await api.judge()), json=label), 409, "not_completed")
    provider.hold()
    pending = (await api.submit("Another answer.", wait=0)).json()
    assert "pending" in problem(await api.post(labels(pending), json=label), 409, "not_completed")
    problem(await api.post(labels({"id": uuid4()}), json=label), 404, "not_found")


async def test_a_score_is_read_on_the_judgments_own_scale(api):
    judgment = await api.judge(policy="g_eval", reference_answer="It speeds up reads.")
    assert (await api.post(labels(judgment), json={"rater": "a", "score": 2})).json()["percent"] == 25
    refused = await api.post(labels(judgment), json={"rater": "a", "score": 0})
    assert "from 1 to 5" in problem(refused, 422, "invalid_request")

import asyncio

import pytest

from app.calibrating import apart
from app.calibrating.model import Fit
from app.errors import UnavailableError
from tests.calibration.graded import answer, graded, post
from tests.support.api import problem

pytestmark = pytest.mark.anyio


async def test_a_fit_runs_apart_and_later_judgments_get_an_estimate(api):
    first, *_ = await graded(api, range(20))
    calibration = await post(api, "calibrations")
    assert (calibration["active"], calibration["method"], calibration["labels"]) == (True, "line", 20)
    assert (
        calibration["validation"]["calibrated"]["mean_error"] < calibration["validation"]["raw"]["mean_error"]
    )
    judgment = await api.judge(answer(101))
    estimate = judgment["calibrated"]
    assert (judgment["percent"], judgment["flags"], estimate["calibration_id"]) == (
        33.3,
        [],
        calibration["id"],
    )
    assert 55 < estimate["low"] < estimate["percent"] < estimate["high"] < 65
    assert await api.read(f"/v1/judgments/{first['id']}") == first
    assert (await api.judge(answer(101), policy="coverage"))["calibrated"] is None


async def test_a_crash_apart_is_reported_without_what_it_was_given():
    with pytest.raises(UnavailableError, match=r"computed: ValidationError\.$"):
        await apart.computed("fitting.fit", Fit, ["a private answer"], {})


async def test_one_that_does_not_beat_the_raw_score_says_so(api):
    await graded(api, range(20), human=lambda number: round(number % 4 / 3 * 100, 1))
    calibration = await post(api, "calibrations")
    assert (calibration["status"], calibration["active"]) == ("completed", False)
    assert "does not beat the raw score" in calibration["reason"]
    assert (await api.judge())["calibrated"] is None
    problem(await api.post(f"/v1/calibrations/{calibration['id']}/activate"), 409, "never_active")


async def test_too_few_or_identical_labels_give_a_message_and_no_calibration(api):
    async def refusal(code):
        return problem(await api.post("/v1/calibrations", json={}), 422, code)

    assert "needs 20 labelled answers, and has 0" in await refusal("too_few_labels")
    await graded(api, range(20), human=lambda _: 70, picked="doubtful")
    assert "need 10, and have 0" in await refusal("too_few_random_labels")
    await graded(api, range(20, 30), human=lambda _: 70)
    assert "all give 70 percent" in await refusal("identical_labels")
    assert (await api.read("/v1/calibrations"))["items"] == []
    problem(await api.post("/v1/calibrations", json={"policy": "nothing"}), 422, "unknown_policy")


async def test_rolling_back_brings_back_the_one_before(api):
    async def in_use():
        return ((await api.judge())["calibrated"] or {}).get("calibration_id")

    await graded(api, range(20))
    first, second = await post(api, "calibrations"), await post(api, "calibrations", review_width=1)
    assert (first["version"], second["version"], await in_use()) == (1, 2, second["id"])
    assert (await api.judge())["flags"] == ["needs_review"]
    problem(await api.post(f"/v1/calibrations/{first['id']}/rollback"), 409, "not_active")
    for calibration, change, after in (
        (second, "rollback", first),
        (first, "rollback", {}),
        (second, "activate", second),
    ):
        await post(api, f"calibrations/{calibration['id']}/{change}", 200)
        assert await in_use() == after.get("id")
    listed = (await api.read("/v1/calibrations"))["items"]
    assert [[change["event"] for change in each["history"]] for each in listed] == [
        ["activated", "rolled_back", "activated"],
        ["activated", "rolled_back"],
    ]


async def test_labels_carry_over_to_another_model_through_a_comparison(api, start):
    await graded(api, range(20))
    await post(api, "calibrations")
    other = await start(llm_model="newer")
    assert (await other.judge())["calibrated"] is None
    assert "20 labelled answers were judged under another" in problem(
        await other.post("/v1/calibrations"), 422, "too_few_labels"
    )
    await post(other, "trials/comparison", policy="key_points")
    calibration = await post(other, "calibrations")
    assert (await other.judge())["calibrated"]["calibration_id"] == calibration["id"]
    assert [each["active"] for each in (await api.read("/v1/calibrations"))["items"]] == [True, True]


async def test_a_fit_that_is_cut_off_is_finished_by_the_next_process(api, start, monkeypatch):
    await graded(api, range(20))
    with monkeypatch.context() as patch:
        reached = asyncio.Event()
        patch.setattr(apart, "_reply", lambda *_: reached.set() or asyncio.Event().wait())
        response = await api.post("/v1/calibrations", params={"wait": 0})
        assert (response.status_code, response.json()["status"]) == (202, "pending")
        await reached.wait()
        await api.runtime.runner.aclose()
    assert (await (await start()).read(response.headers["location"], wait=30))["active"]


async def test_a_fit_that_dies_is_a_failure(api, monkeypatch):
    async def die(*_):
        raise UnavailableError("Killed.")

    await graded(api, range(20))
    monkeypatch.setattr(apart, "_reply", die)
    calibration = await post(api, "calibrations")
    assert (calibration["status"], calibration["failure"]["code"]) == ("failed", "statistics_failed")
    assert (await api.judge())["calibrated"] is None

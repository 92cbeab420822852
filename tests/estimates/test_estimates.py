import subprocess
import sys

import pytest
from sqlalchemy import event

from app.db.base import metadata
from app.estimates import service
from tests.calibration.graded import answer, graded, lenient, post
from tests.support.api import QUESTION
from tests.support.databases import connect

pytestmark = pytest.mark.anyio


async def test_with_no_calibration_the_database_is_not_asked_for_each_judgment(api, monkeypatch):
    monkeypatch.setattr(service, "TRUSTED_SECONDS", 60)
    statements = []
    event.listen(
        api.runtime.db.engine.sync_engine, "before_cursor_execute", lambda *a: statements.append(a[2])
    )
    for number in range(5):
        await api.judge(answer(number))
    assert sum("calibration_" in statement for statement in statements) == 1


async def test_another_process_follows_a_fit_an_erasure_and_a_rollback(api, start, database_url, monkeypatch):
    monkeypatch.setattr(service, "TRUSTED_SECONDS", 0)
    other, odd = await start(), answer(1, "Zebras quietly juggle mangoes.")

    async def estimate():
        judgment = await other.judge(odd, question=QUESTION["question"].upper(), candidate_id="probe")
        return judgment["calibrated"]

    assert await estimate() is None
    kind = lambda n: n % 3 == 0  # noqa: E731
    await graded(
        api,
        range(54),
        text=lambda n: answer(n, "Honestly brilliant." if kind(n) else "Frankly mediocre."),
        human=lambda n: lenient(n) - 30 * (not kind(n)),
    )
    await graded(api, [1], text=lambda _: odd, human=lambda _: 100, candidate_id="li")
    calibration = await post(api, "calibrations")
    remembered = await estimate()
    assert (calibration["method"], remembered["calibration_id"]) == ("mixed", calibration["id"])

    assert (await api.delete("/v1/candidates/li")).is_success
    forgotten = await estimate()
    assert forgotten["percent"] < remembered["percent"] - 5
    assert forgotten["high"] - forgotten["low"] > remembered["high"] - remembered["low"]
    assert (await api.read(f"/v1/calibrations/{calibration['id']}"))["erased_labels"] == 1

    await post(api, f"calibrations/{calibration['id']}/rollback", 200)
    assert await estimate() is None
    await api.delete("/v1/candidates/probe")
    with connect(database_url) as connection:
        assert [
            t.name for t in metadata.tables.values() if "Zebras" in str(connection.execute(t.select()).all())
        ] == []


def test_a_server_applies_a_calibration_without_scipy():
    code = (
        "import sys, app.main; early = 'numpy' in sys.modules; import app.calibrating.estimating;"
        "print(early, {'scipy', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False set()"

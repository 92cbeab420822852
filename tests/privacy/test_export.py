import json

import pytest

from tests.interviews.bank import stock
from tests.privacy.traces import leave_traces, path_of
from tests.support.api import problem

pytestmark = pytest.mark.anyio


async def test_an_export_holds_all_on_one_candidate_and_nothing_on_another(api, provider):
    await stock(api)
    judged, _, candidate = await leave_traces(api, provider, "zebra", "ann")
    await leave_traces(api, provider, "walrus", "bob")
    export = await api.read(f"{path_of('ann')}/export")
    assert "walrus" not in json.dumps(export)
    first, *others = export["judgments"]
    assert [label["note"] for label in first.pop("labels")] == ["A note on zebra"]
    assert (first, len(others)) == (await api.audit(judged), 3)
    assert export["interviews"] == [await candidate.report()]
    assert {record["kind"] for record in export["records"]} >= {"cached_replies", "follow_ups"}
    problem(await api.get(f"{path_of('nobody')}/export"), 404, "not_found")

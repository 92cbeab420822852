import json

import pytest

from tests.comparing.judges import answers, compare, script
from tests.interviews.bank import stock
from tests.privacy.traces import dump, leave_traces, path_of
from tests.support.api import problem
from tests.support.provider import correctness, wrong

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


async def test_a_comparison_gives_each_candidate_their_own_part_and_goes_with_either(
    api, provider, database_url
):
    script(provider)
    texts = [f"{text} {marker}" for text, marker in zip(answers(35, 55), ("zebra", "walrus"), strict=True)]
    first, second = [await compare(api, texts, candidate_ids=["ann", "bob"]) for _ in range(2)]
    export = await api.read(f"{path_of('ann')}/export")
    assert len(export["comparisons"]) == 2
    assert [text in json.dumps(export) for text in ("zebra", "walrus", "bob")] == [True, False, False]
    assert (await api.delete(f"/v1/comparisons/{first['id']}")).json() == {"erased": {"comparisons": 1}}
    await api.delete(path_of("ann"))
    assert (await api.read(f"/v1/comparisons/{second['id']}"))["status"] == "erased"
    assert "zebra" not in dump(database_url)


async def test_a_trials_repeats_are_exported_and_erased_with_their_answer(api, provider, database_url):
    provider.on("correctness", lambda asked: correctness(wrong(asked.answer)))
    await api.judge("zebra", candidate_id="ann")
    await api.judge("walrus", candidate_id="bob")
    assert (await api.post("/v1/trials/stability", json={})).json()["status"] == "completed"
    export = await api.read(f"{path_of('ann')}/export")
    assert "repeat_verdicts" in {record["kind"] for record in export["records"]}
    assert "walrus" not in json.dumps(export)
    assert (await api.delete(path_of("ann"))).json()["erased"].keys() == {"judgments", "repeats"}
    assert "zebra" not in dump(database_url)

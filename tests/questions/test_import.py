import asyncio
import json
from pathlib import Path
from typing import get_args

import pytest

from app.questions import store
from app.questions.schemas import Format
from tests.access.callers import new_key
from tests.support.api import QUESTION, problem

pytestmark = pytest.mark.anyio

EXAMPLE = Path(__file__).parents[2] / "examples" / "bank.yaml"
BAD = "question,key_points,required_count\nGood?,a,\n\n,b,\nHow many?,c,some\n"


async def send(api, data, name="bank.csv", form=None, **params):
    return await api.post("/v1/questions/import", files={"file": (name, data)}, data=form, params=params)


async def counts(api, data, name="bank.csv", **params):
    response = await send(api, data, name, **params)
    assert response.status_code == 200, response.text
    return [response.json()[count] for count in ("created", "updated", "unchanged", "bad")]


async def bank(api):
    return (await api.read("/v1/questions"))["items"][::-1]


async def test_importing_again_changes_nothing_and_a_change_makes_a_version(api, provider):
    text = "id,question,answer\na,One?,1\n,Two?,2\n"
    assert await counts(api, text) == [2, 0, 0, 0]
    before = await bank(api)
    assert await counts(api, text) == [0, 0, 2, 0]
    assert await bank(api) == before
    assert await counts(api, "id,question,answer\na,First?,1\n,Two?,two\n,Three?,3") == [1, 2, 0, 0]
    assert [(q["question"], q["version"]) for q in await bank(api)] == [
        ("First?", 2),
        ("Two?", 2),
        ("Three?", 1),
    ]
    assert not provider.requests


async def test_ids_can_be_added_later_and_are_not_lost(api):
    await counts(api, "question,answer\nOne?,1")
    assert await counts(api, "id,question,answer\na,One?,1\nb,One?,1") == [1, 1, 0, 0]
    assert await counts(api, "question,answer\nOne?,2", dry_run=True) == [0, 0, 0, 1]
    await api.delete("/v1/questions/b")
    assert await counts(api, "question,answer\nOne?,2") == [0, 1, 0, 0]
    assert [(q["external_id"], q["version"]) for q in await bank(api)] == [("a", 3)]


async def test_processes_that_import_one_file_together_store_it_once(start):
    one, other = await start(), await start()
    reports = await asyncio.gather(*(counts(api, "question\nOne?\nTwo?") for api in (one, other)))
    assert (sorted(reports), len(await bank(one))) == ([[0, 0, 2, 0], [2, 0, 0, 0]], 2)


async def test_a_retired_question_stays_retired(api):
    await counts(api, "id,question,answer\na,One?,1")
    await api.delete("/v1/questions/a")
    report = (await send(api, "id,question,answer\na,One?,2")).json()
    assert (report["unchanged"], report["warnings"][0]["code"], await bank(api)) == (1, "retired", [])


async def test_rows_that_collide(api):
    text = "id,question,answer\na,One?,1\na,Two?,2\n,Three?,3\n,Three?,3\n,Three?,4"
    report = (await send(api, text, dry_run=True)).json()
    assert [(e["row"], e["message"][:17]) for e in report["errors"]] == [
        (3, "Row 2 has the id "),
        (6, "Row 4 has the sam"),
    ]
    assert [(w["row"], w["code"]) for w in report["warnings"]] == [(5, "repeated_row")]


async def test_a_bad_row_stops_the_import_unless_it_is_skipped(api):
    response = await send(api, BAD)
    assert "2 of 3" in problem(response, 422, "bad_rows")
    assert response.json()["errors"] == [
        {"field": "Row 4", "message": "question: Is empty"},
        {"field": "Row 5", "message": "required_count: Input should be a valid integer"},
    ]
    assert await counts(api, BAD, skip_bad_rows=True, form={"dry_run": "true"}) == [1, 0, 0, 2]
    assert await counts(api, BAD, dry_run=True) == [1, 0, 0, 2]
    assert await bank(api) == []
    assert await counts(api, BAD, skip_bad_rows=True) == [1, 0, 0, 2]
    assert [question["question"] for question in await bank(api)] == ["Good?"]


async def test_a_misspelt_option_is_refused(api):
    problem(await send(api, "question\nOne?", dryrun=True), 422, "invalid_request")
    problem(await send(api, "question\nOne?", form={"dryrun": "true"}), 422, "invalid_request")


async def test_values_that_cannot_be_stored_are_bad_rows(api):
    values = ["\ud800", "\x00", "x" * 20_001, ["a"], {"\ud800": {}}, float("nan")]
    rows = [
        {"question": "Why?", "id": str(n), "key_points": [{"text": "a", "weight": v}]}
        for n, v in enumerate(values)
    ]
    rows += [{"question": value, "\ud800": 1} for value in values[:4]]
    assert await counts(api, json.dumps(rows), "a.json", dry_run=True) == [0, 0, 0, 10]


async def test_a_failure_part_way_imports_nothing(api, monkeypatch):
    save = store.save

    async def failing(*arguments):
        await save(*arguments)
        raise RuntimeError

    monkeypatch.setattr(store, "save", failing)
    assert (await send(api, "question\nOne?")).status_code == 500
    assert await bank(api) == []


async def test_a_mapping_an_encoding_and_a_type_that_is_a_category(api):
    data = "考題,topic,type\n為何？,資料庫,coding".encode("big5")
    await counts(api, data, encoding="big5", column="考題=question")
    (question,) = await bank(api)
    assert [question[name] for name in ("question", "topic", "tags", "type")] == [
        "為何？",
        "資料庫",
        ["coding"],
        None,
    ]


async def test_an_export_imports_to_the_same_bank(api):
    report = (await send(api, EXAMPLE.read_bytes(), "bank.yaml")).json()
    assert (report["created"], report["warnings"], report["notes"]) == (8, [], [])
    for reference in ("one", "another"):
        await api.post("/v1/questions", json=QUESTION | {"reference_answer": reference})
    for kind in get_args(Format):
        exported = await api.get("/v1/questions/export", params={"format": kind})
        assert await counts(api, exported.content, f"bank.{kind}") == [0, 0, 10, 0]
    exported = await api.read("/v1/questions/export", topic="databases")
    assert [item["id"] for item in exported] == ["db-index", "db-acid"]


async def test_a_client_key_cannot_read_references(api):
    await api.post("/v1/questions", json=QUESTION | {"id": "a"})
    headers = await new_key(api, "client", name="site")
    for path in ("", "/a", "/a/rubric", "/export"):
        problem(await api.get(f"/v1/questions{path}", headers=headers), 403, "forbidden")


def test_the_commands(command, tmp_path):
    (bad := tmp_path / "bad.csv").write_text(BAD)
    result = command("import", bad)
    assert (result.status, "Row 4: question: Is empty" in result.out) == (1, True)
    assert "Dry run: 8 to create" in command("import", EXAMPLE, "--dry-run").out
    assert "8 created" in command("import", EXAMPLE).out
    assert command("export", "questions", "-o", tmp_path / "bank.xlsx").status == 0
    assert json.loads(command("import", tmp_path / "bank.xlsx", "--json").out)["unchanged"] == 8
    assert len(json.loads(command("export", "questions", "--tag", "zh").out)) == 4
    assert "Cannot read" in command("import", tmp_path / "none.csv").err

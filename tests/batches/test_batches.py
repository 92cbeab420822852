import csv
import io
import json

import pytest
from openpyxl import Workbook

from tests.support.api import ANSWER, QUESTION, problem, until
from tests.support.provider import depth, error

pytestmark = pytest.mark.anyio

TABLE = [
    ["题目", "得分点", "类型", "回答", "考生"],
    ["Q1?", "a1; b2", "fact", "a1 and b2", "007"],
    ["Q2?", "a1", "fact", "", "8"],
]


def items(count):
    return [QUESTION | {"answer": f"{ANSWER} {n}"} for n in range(count)]


async def submit(api, body, wait=30, **options):
    response = await api.post("/v1/batches", json={"items": body}, params={"wait": wait}, **options)
    assert response.is_success, response.text
    return response.json()


async def results(api, batch):
    return [
        json.loads(line) for line in (await api.get(f"/v1/batches/{batch['id']}/results")).text.splitlines()
    ]


def counts(batch):
    return {status: count for status, count in batch["progress"].items() if count}


async def test_each_row_has_its_result_or_error_in_the_inputs_order(api, provider, monkeypatch):
    monkeypatch.setattr("app.batches.service._AT_ONCE", 4)
    provider.on("depth", lambda asked: error(401) if asked.answer.endswith(" 2") else depth())
    bad = [
        QUESTION,
        QUESTION | {"answer": "\x00"},
        {"question_id": "gone", "answer": ""},
        items(1)[0] | {"policy": "x"},
    ]
    batch = await submit(api, [*items(6), *bad])
    assert (batch["status"], batch["total"], counts(batch)) == (
        "completed",
        10,
        {"completed": 5, "failed": 1, "invalid": 4},
    )
    rows = await results(api, batch)
    assert [row["judgment"]["answer"] for row in rows[:6]] == [item["answer"] for item in items(6)]
    assert [(row["index"], row["error"]["code"]) for row in rows if row["error"]] == [
        (2, "provider_auth"), (6, "invalid_request"), (7, "invalid_request"), (8, "not_found"), (9, "unknown_policy"),
    ]  # fmt: skip
    provider.on("depth", depth())
    assert counts((await api.post(f"/v1/batches/{batch['id']}/retry?wait=30")).json()) == {
        "completed": 6,
        "invalid": 4,
    }


def as_csv(separator=",", encoding="utf-8", top=""):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(TABLE)
    return (top + text.getvalue()).encode(encoding)


def as_xlsx():
    book, file = Workbook(), io.BytesIO()
    for row in TABLE:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


async def test_a_file_reads_the_same_however_it_was_saved(api):
    lines = "\n".join(json.dumps(dict(zip(TABLE[0], row, strict=True))) for row in TABLE[1:])
    for file in (
        ("a.csv", as_csv()),
        ("a.CSV", as_csv(";", "gbk", "校招成绩\r\n\r\n")),
        ("a.xlsx", as_xlsx()),
        ("a.jsonl", lines),
    ):
        batch = (await api.post("/v1/batches?wait=30", files={"file": file}, data={"policy": "fast"})).json()
        judged = [row["judgment"] for row in await results(api, batch)]
        assert [(j["percent"], j["candidate_id"], j["policy"]) for j in judged] == [
            (100, "007", "fast"),
            (0, "8", "fast"),
        ]


async def test_what_is_wrong_with_the_whole_stores_nothing(api):
    assert "answer" in problem(
        await api.post("/v1/batches", files={"file": ("a.csv", b"question\nQ")}), 422, "no_header"
    )
    problem(await api.post("/v1/batches", files={"other": ("a.csv", b"")}), 422, "invalid_request")
    problem(await api.post("/v1/batches", json={"items": []}), 422, "invalid_request")
    problem(await api.post("/v1/batches", json={"items": items(1), "policy": "best"}), 422, "unknown_policy")
    problem(
        await api.post("/v1/batches", content="{", headers={"content-type": "application/json"}),
        400,
        "invalid_json",
    )
    problem(await api.post("/v1/batches", content="x"), 415, "unsupported_media_type")
    assert (await api.read("/v1/batches"))["items"] == []


async def test_results_stay_text_in_a_spreadsheet(api):
    batch = await submit(api, [QUESTION | {"answer": "=HYPERLINK(1)", "id": "r1"}, {}])
    text = (await api.get(f"/v1/batches/{batch['id']}/results?format=csv")).content.decode("utf-8-sig")
    first, second = csv.DictReader(io.StringIO(text))
    assert (first["id"], first["answer"], first["percent"]) == ("r1", "'=HYPERLINK(1)", "0.0")
    assert (second["status"], second["percent"]) == ("invalid", "")


async def test_a_resent_batch_is_the_same_batch(api):
    key = {"Idempotency-Key": "k"}
    assert (await submit(api, items(2), headers=key))["id"] == (await submit(api, items(2), headers=key))[
        "id"
    ]
    problem(
        await api.post("/v1/batches", json={"items": items(3)}, headers=key), 409, "idempotency_key_reused"
    )


async def test_cancelling_stops_the_calls_and_a_retry_goes_on(start, provider):
    api = await start(worker_concurrency=2)
    provider.hold()
    batch = await submit(api, items(8), wait=0)
    await until(lambda: len(provider.requests) == 6)
    cancelled = (await api.post(f"/v1/batches/{batch['id']}/cancel")).json()
    assert (cancelled["status"], counts(cancelled)) == ("cancelled", {"failed": 8})
    assert {(row["error"]["code"], row["judgment"]["score"]) for row in await results(api, batch)} == {
        ("cancelled", None)
    }
    provider.release()
    assert counts((await api.post(f"/v1/batches/{batch['id']}/retry?wait=30")).json()) == {"completed": 8}
    assert len(provider.requests) == 6 + 8 * 3


async def test_rows_are_tried_again_for_a_bounded_time(start, provider, monkeypatch):
    monkeypatch.setattr("app.judgments.work._wait_after", lambda _: 0.1)
    api = await start(llm_retries=0, batch_retry_seconds=0.25)
    faults = [error(503)]
    provider.on(
        "depth",
        lambda asked: error(503) if asked.answer.endswith("1") else faults.pop() if faults else depth(),
    )
    rows = await results(api, await submit(api, items(2)))
    assert [(row["status"], len((await api.audit(row["judgment"]))["attempts"])) for row in rows] == [
        ("completed", 2),
        ("failed", 3),
    ]


async def test_a_live_answer_does_not_wait_behind_a_batch(start, provider):
    api = await start(worker_concurrency=4, llm_concurrency=8)
    never = []

    async def stuck():
        await until(lambda: never)

    provider.before = lambda asked: None if asked.answer == ANSWER else lambda _: stuck()
    await submit(api, items(50), wait=0)
    await until(lambda: len(provider.requests) == 4)
    queued = (await api.submit(wait=0)).json()
    assert (
        (await api.judge())["score"]
        == (await api.read(f"/v1/judgments/{queued['id']}", wait=30))["score"]
        == 2
    )


def test_grade_judges_a_file_and_resumes(command, provider, tmp_path):
    file, out = tmp_path / "answers.jsonl", tmp_path / "out.csv"
    file.write_text("\n".join(map(json.dumps, items(3))))
    provider.on("depth", lambda asked: error(401) if asked.answer.endswith("1") else depth())
    first = command("grade", file, cache_days=0)
    assert (first.status, "Row 1: 66.7%" in first.out, "Row 2: failed (provider_auth)" in first.out) == (
        1,
        True,
        True,
    )
    provider.on("depth", depth())
    assert command("grade", file, "-o", out, cache_days=0).status == 0
    assert (len(provider.requests), out.read_text().count("66.7")) == (12, 3)
    assert "overwrite" in command("grade", file, "-o", file).err

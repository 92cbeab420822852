import asyncio
import csv
import io
import json

import pytest

from tests.comparing.judges import QUESTION, answers, compare, first_place, script
from tests.support.api import problem
from tests.support.provider import error

pytestmark = pytest.mark.anyio

PAIR = answers(35, 55)


async def exported(api, name, **params):
    response = await api.get(f"/v1/exports/{name}", params=params)
    assert (response.status_code, response.headers["content-type"]) == (200, "application/x-ndjson")
    return [json.loads(line) for line in response.content.splitlines()]


def said(role, content):
    return [{"role": role, "content": content}]


async def test_distillation_pairs_the_plain_prompt_with_the_informed_reasoning(api, provider):
    script(provider)
    for strategy in ("criteria", "vanilla", "crowd"):
        await compare(api, PAIR, strategy=strategy, reference_answer="A sorted copy.")
    examples = await exported(api, "distillation")
    assert [json.loads(example["completion"][0]["content"]) for example in examples] == [
        {"analysis": "compare_informed: A has 35, B has 55.", "winner": "B"},
        {"analysis": "compare_informed: A has 55, B has 35.", "winner": "A"},
    ]
    plain = sorted(provider.asked("compare"), key=lambda asked: asked.fenced("answer-a"))
    assert [example["prompt"] for example in examples] == [asked.body["messages"] for asked in plain]
    mixed = await exported(api, "distillation", mix_vanilla=True)
    assert (mixed[:2], len(mixed)) == (examples, 4)
    assert "compare: A has 35" in mixed[2]["completion"][0]["content"]


async def test_what_was_not_decided_teaches_nothing(api, provider):
    script(provider, first_place)
    await compare(api, PAIR)
    await compare(api, ["", "Something."])
    provider.on("compare_informed", {"analysis": "As the notes show, they are level.", "winner": "tie"})
    await compare(api, answers(1, 2))
    provider.on("compare_informed", error(400))
    await compare(api, answers(3, 4))
    for name in ("distillation", "best-of-n", "preferences"):
        assert await exported(api, name) == []


async def test_a_ranking_gives_its_best_answer_and_each_decided_pair(api, provider):
    script(provider)
    await compare(api, answers(2, 3, 1, 3))
    prompt = said("user", QUESTION)
    one, two, three = (said("assistant", text) for text in answers(1, 2, 3))
    assert await exported(api, "best-of-n") == [{"prompt": prompt, "completion": three}]
    assert await exported(api, "preferences") == [
        {"prompt": prompt, "chosen": chosen, "rejected": rejected}
        for chosen, rejected in ((three, two), (two, one), (three, one))
    ]


async def test_every_page_is_exported_but_nothing_erased(api, provider, monkeypatch):
    monkeypatch.setattr("app.exports.service._COMPARISONS_A_PAGE", 2)
    script(provider)
    made = [
        await compare(api, answers(0, n), strategy="vanilla", candidate_ids=[None, f"c{n}"])
        for n in range(1, 7)
    ]
    await api.delete("/v1/candidates/c2")
    best = [example["completion"][0]["content"] for example in await exported(api, "best-of-n")]
    assert best == answers(6, 5, 4, 3, 1)
    between = {"created_after": made[2]["created_at"], "created_before": made[4]["created_at"]}
    assert len(await exported(api, "preferences", **between)) == 2


@pytest.fixture
async def labelled(api):
    await api.judge("Gone.", candidate_id="gone")
    await api.delete("/v1/candidates/gone")
    await api.judge("Unlabelled.")
    judgment = await api.judge('=1+1, "索引"\nit takes space', contexts=["A passage."])
    for rater, percent, override in (("li", 10, False), ("li", 40, True), ("wu", 60, False)):
        label = {"rater": rater, "percent": percent, "override": override}
        await api.post(f"/v1/judgments/{judgment['id']}/labels", json=label)
    return await api.read(f"/v1/judgments/{judgment['id']}")


async def test_judgments_come_with_their_labels(api, labelled):
    first, second = await exported(api, "judgments")
    assert first.items() >= labelled.items()
    assert [(label["percent"], label["current"]) for label in first["labels"]] == [
        (10, False),
        (40, True),
        (60, True),
    ]
    assert (first["human_percent"], first["override_percent"], second["human_percent"]) == (50, 40, None)
    assert await exported(api, "judgments", labelled=True) == [first]
    assert await exported(api, "judgments", status="failed") == []
    problem(await api.get("/v1/exports/judgments?format=pdf"), 422, "invalid_request")


async def test_in_csv_an_answer_stays_text(api, labelled):
    response = await api.get("/v1/exports/judgments?format=csv")
    first, second = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline=""))
    assert first["answer"] == "'" + labelled["answer"]
    assert (float(first["percent"]), float(first["human_percent"]), second["human_percent"]) == (33.3, 50, "")
    assert [label["rater"] for label in json.loads(first["labels"])] == ["li", "wu"]


async def test_a_ragas_sample_has_its_field_names(api, labelled):
    (sample,) = await exported(api, "judgments", format="ragas", labelled=True)
    assert (sample["user_input"], sample["response"]) == (labelled["question"], labelled["answer"])
    assert (sample["reference"].splitlines()[1], sample["retrieved_contexts"]) == (
        "it takes space",
        ["A passage."],
    )


async def test_the_commands_write_what_the_routes_give(api, provider, labelled, command, tmp_path):
    script(provider)
    await compare(api, PAIR)
    offline = {"llm_base_url": "", "llm_model": ""}
    for name in ("distillation", "best-of-n", "preferences", "judgments"):
        result = await asyncio.to_thread(command, "export", name, "--created-after", "2020-01-01", **offline)
        assert result.out == (await api.get(f"/v1/exports/{name}")).text != ""
    await asyncio.to_thread(command, "export", "judgments", "-o", tmp_path / "all.csv")
    assert (tmp_path / "all.csv").read_bytes() == (await api.get("/v1/exports/judgments?format=csv")).content


def test_an_export_that_fails_leaves_the_earlier_file(command, tmp_path):
    earlier = tmp_path / "out" / "pairs.jsonl"
    assert "Cannot write" in command("export", "preferences", "-o", earlier).err
    earlier.parent.mkdir()
    earlier.write_text("earlier")
    assert command("export", "preferences", "-o", earlier, database_url="mysql://db").status == 1
    assert [file.read_text() for file in earlier.parent.iterdir()] == ["earlier"]
    assert "empty" in command("export", "preferences", "-o", earlier).err

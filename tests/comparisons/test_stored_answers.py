from uuid import uuid4

import pytest

from app.comparisons.store import parts_of
from app.db.base import metadata
from tests.comparing.judges import answers, compare, script, submit
from tests.support.api import QUESTION, problem, until
from tests.support.databases import connect

pytestmark = pytest.mark.anyio

NO_QUESTION = dict.fromkeys(QUESTION)


@pytest.fixture
async def banked(api, provider):
    script(provider)
    return (await api.post("/v1/questions", json=QUESTION | {"id": "q1", "topic": "storage"})).json()


@pytest.fixture
async def ids(api, banked):
    said = {"li": "A zebra worth 2", "wu": "A yak worth 3", "ma": "A vole worth 1"}
    return [
        (await api.judge(text, **NO_QUESTION, question_id="q1", candidate_id=who))["id"]
        for who, text in said.items()
    ]


def stored(database_url):
    with connect(database_url) as connection:
        return str([connection.execute(table.select()).all() for table in metadata.tables.values()])


async def test_a_bank_question_brings_its_key_points(api, provider, banked):
    result = await compare(api, answers(1, 2), question=None, question_id="q1", strategy="vanilla")
    assert (result["question_id"], result["question_version"]) == (banked["id"], 1)
    assert result["metadata"] == {"id": "q1", "topic": "storage"}
    assert provider.requests[0].fenced("key-points").splitlines() == QUESTION["key_points"]
    problem(await submit(api, answers(1, 2), question=None, question_id="q2"), 404, "not_found")


async def test_stored_answers_are_ranked_by_their_judgments_ids(api, banked, ids):
    result = await compare(api, None, question=None, judgment_ids=ids)
    assert (result["ranking"], result["judgment_ids"]) == ([[1], [0], [2]], ids)
    assert (result["candidate_ids"], result["question_id"]) == (["li", "wu", "ma"], banked["id"])
    async with api.runtime.db.read() as connection:
        (part,) = await parts_of(connection, "li")
    assert (part.answer, part.place, part.standing.wins) == ("A zebra worth 2", 2, 1)
    assert "yak" not in part.model_dump_json()


async def test_judgments_that_cannot_meet_are_refused(api, ids):
    other = (await api.judge(question="What is a view?"))["id"]
    await api.delete(f"/v1/judgments/{ids[2]}")
    for second, status, code in (
        (other, 422, "different_questions"),
        (ids[0], 422, "invalid_request"),
        (str(uuid4()), 404, "not_found"),
        (ids[2], 409, "erased"),
    ):
        problem(await submit(api, None, question=None, judgment_ids=[ids[0], second]), status, code)


@pytest.mark.parametrize("by", ["candidate", "judgment"])
async def test_erasing_one_candidate_takes_their_words_out_of_the_comparison(api, ids, database_url, by):
    made = await compare(api, None, question=None, judgment_ids=ids)
    place = {"candidate": "/v1/candidates/li", "judgment": f"/v1/judgments/{ids[0]}"}[by]
    assert (await api.delete(place)).is_success
    audit = await api.read(f"/v1/comparisons/{made['id']}/audit")
    assert (audit["comparison"]["status"], len(audit["calls"])) == ("erased", made["usage"]["calls"])
    assert "zebra" not in stored(database_url)
    assert (await api.read(f"/v1/judgments/{ids[1]}"))["answer"] == "A yak worth 3"


@pytest.mark.parametrize("by", ["candidate", "comparison"])
async def test_inline_answers_are_erased_even_while_they_are_compared(api, provider, database_url, by):
    script(provider)
    provider.hold()
    texts = ["A zebra worth 2", "A yak worth 3"]
    place = (await submit(api, texts, candidate_ids=["li", None], params={"wait": 0})).headers["location"]
    await until(lambda: provider.requests)
    assert (await api.delete("/v1/candidates/li" if by == "candidate" else place)).is_success
    provider.release()
    await until(lambda: not api.runtime.runner.running)
    assert (await api.read(place))["status"] == "erased"
    assert "zebra" not in stored(database_url)
    problem(await api.post(f"{place}/retry"), 409, "not_failed")

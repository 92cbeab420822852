import pytest
from sqlalchemy.exc import IntegrityError

from app.db.base import metadata
from tests.support.databases import connect
from tests.support.provider import correctness, depth, error, wrong

pytestmark = pytest.mark.anyio

MARKER = "zebra"
FACTS = ["judgments", "attempts", "results", "result_flags"]


@pytest.fixture
async def judged(api, provider):
    """A judgment with the marker in all that a user or a provider can write."""
    provider.on("depth", error(401, MARKER), depth("some", f"not a {MARKER} at all"))
    provider.on("correctness", correctness(wrong(MARKER), advice=MARKER))
    texts = {
        name: f"{MARKER} {name}" for name in ("question", "reference_answer", "candidate_id", "interview_id")
    }
    failed = await api.judge(
        f"A {MARKER}",
        key_points=[MARKER],
        metadata={MARKER: MARKER},
        headers={"Idempotency-Key": MARKER},
        **texts,
    )
    assert (await api.post(f"/v1/judgments/{failed['id']}/retry")).json()["flags"] == ["unverified_evidence"]


async def test_facts_hold_no_text(judged, database_url):
    with connect(database_url) as connection:
        holders = {
            table.info["kind"]
            for table in metadata.tables.values()
            if MARKER in str(connection.execute(table.select()).all())
        }
    assert holders == {"content"}


async def test_the_database_refuses_to_rewrite_facts(judged, database_url):
    for name in FACTS:
        columns = [column.name for column in metadata.tables[name].c if column.name != "status"]
        for statement in (
            f"DELETE FROM {name}",
            *(f"UPDATE {name} SET {column} = {column}" for column in columns),
        ):
            with pytest.raises(IntegrityError, match="append-only"), connect(database_url) as connection:
                connection.exec_driver_sql(statement)


async def test_a_judgment_still_reads_once_its_content_is_gone(judged, api, database_url):
    with connect(database_url) as connection:
        connection.exec_driver_sql("UPDATE judgments SET status = 'erased'")
        for table in metadata.tables.values():
            if table.info["kind"] == "content":
                connection.execute(table.delete())
    (judgment,) = (await api.read("/v1/judgments"))["items"]
    audit = await api.audit(judgment)
    assert (judgment["status"], judgment["score"], len(audit["attempts"])) == ("erased", None, 2)
    assert MARKER not in str(audit)

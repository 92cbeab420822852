"""Leaving a marker in all that a candidate's data reaches, and looking for it."""

from pathlib import Path
from urllib.parse import quote

from sqlalchemy import MetaData, make_url

from tests.interviews.bank import HALF, PROBE, begin
from tests.support.databases import connect
from tests.support.provider import correctness, wrong


def path_of(candidate_id):
    return f"/v1/candidates/{quote(candidate_id, safe='')}"


def dump(database_url):
    """Every row of every table that the database has, and for SQLite every byte of its files."""
    with connect(database_url) as connection:
        found = MetaData()
        found.reflect(connection)
        rows = str(
            [[tuple(row) for row in connection.execute(table.select())] for table in found.tables.values()]
        )
    url = make_url(database_url)
    if url.get_backend_name() != "sqlite":
        return rows
    path = Path(url.database)
    return rows + "".join(file.read_bytes().decode("latin-1") for file in path.parent.glob(f"{path.name}*"))


async def leave_traces(api, provider, marker, candidate_id):
    """A judgment with a regrade and a label, and an interview with a follow-up."""
    provider.on("follow_up", PROBE)
    provider.on("correctness", lambda asked: correctness(wrong(asked.answer), advice=asked.answer))
    who = {"candidate_id": candidate_id, "metadata": {marker: marker}}
    judged = await api.judge(
        f"I am {marker}", interview_id=marker, headers={"Idempotency-Key": marker}, **who
    )
    regraded = (await api.post(f"/v1/judgments/{judged['id']}/regrade")).json()
    label = {"rater": "Mei", "percent": 50, "note": f"A note on {marker}"}
    assert (await api.post(f"/v1/judgments/{judged['id']}/labels", json=label)).status_code == 201
    candidate = await begin(api, follow_ups=True, **who)
    await candidate.answer(1, f"{HALF} First {marker}")
    await candidate.answer(1, f"Second {marker}", follow_up=True)
    return judged, regraded, candidate

"""What the first revision's code stored still reads whole, and so does a backup."""

import asyncio
import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime
from pathlib import Path
from uuid import UUID

import pytest
from sqlalchemy import Uuid, make_url
from sqlalchemy.exc import IntegrityError

from app.db.base import Moment, metadata
from app.db.migrate import migrate
from tests.support.databases import POSTGRES, connect
from tests.support.postgres import programs

pytestmark = pytest.mark.anyio

# The rows that revision 0001's code wrote, and the audits that it gave for them.
WRITTEN = json.loads(Path(__file__).with_name("revision_0001.json").read_text(encoding="utf-8"))


def typed(column, value):
    read = {Uuid: UUID, Moment: datetime.fromisoformat}.get(type(column.type))
    return read(value) if read and value else value


def holds(new, old):
    """Later releases may add fields, and change none."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


async def test_the_first_revision_upgrades_with_every_judgment_whole(empty_database_url, start):
    migrate(empty_database_url, "0001")
    with connect(empty_database_url) as connection:
        for name, rows in WRITTEN["rows"].items():
            table = metadata.tables[name]
            connection.execute(
                table.insert(), [{key: typed(table.c[key], row[key]) for key in row} for row in rows]
            )
    api = await start(database_url=empty_database_url)
    by_status = {audit["judgment"]["status"]: audit["judgment"]["id"] for audit in WRITTEN["audits"]}
    for audit in WRITTEN["audits"]:
        assert audit["judgment"]["status"] == "pending" or holds(await api.audit(audit["judgment"]), audit)
    assert (await api.read(f"/v1/judgments/{by_status['pending']}", wait=30))["score"] == 2
    assert (await api.post(f"/v1/judgments/{by_status['failed']}/retry")).json()["status"] == "completed"


def back_up_and_restore(source, target, dump):
    if POSTGRES:
        subprocess.run([programs() / "pg_dump", "--format=custom", "--file", dump, source], check=True)
        subprocess.run([programs() / "pg_restore", "--no-owner", "--dbname", target, dump], check=True)
    else:
        with closing(sqlite3.connect(make_url(source).database)) as live:
            live.execute("VACUUM INTO ?", [make_url(target).database])


async def test_a_backup_taken_while_serving_restores(api, start, database_url, empty_database_url, tmp_path):
    judgment = await api.judge()
    await asyncio.to_thread(back_up_and_restore, database_url, empty_database_url, tmp_path / "judge.dump")
    restored = await start(database_url=empty_database_url)
    assert await restored.audit(judgment) == await api.audit(judgment)
    queued = (await restored.submit("Another.", wait=0)).json()
    assert (await restored.read(f"/v1/judgments/{queued['id']}", wait=30))["status"] == "completed"
    with pytest.raises(IntegrityError, match="append-only"), connect(empty_database_url) as connection:
        connection.exec_driver_sql("DELETE FROM results")

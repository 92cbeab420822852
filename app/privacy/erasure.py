"""The SQL of erasure. It knows the kinds of table and no feature, so a new feature is erased like the rest."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from uuid import UUID

from sqlalchemy import Table, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.base import metadata
from app.db.subjects import sources

_IDS_AT_ONCE = 1000


def subject_tables() -> list[Table]:
    """By name, so that erasures take their locks in one order."""
    return [table for _, table in sorted(metadata.tables.items()) if table.info.get("subjects")]


def content_tables() -> list[Table]:
    return [table for _, table in sorted(metadata.tables.items()) if table.info["kind"] == "content"]


def in_chunks(ids: Collection[UUID]) -> Iterator[list[UUID]]:
    ordered = sorted(ids)
    return (ordered[start : start + _IDS_AT_ONCE] for start in range(0, len(ordered), _IDS_AT_ONCE))


async def subjects_of(connection: AsyncConnection, candidate_id: str) -> set[UUID]:
    found: set[UUID] = set()
    for table in content_tables():
        if "candidate_id" in table.c:
            found.update(
                await connection.scalars(select(table.c.subject_id).filter_by(candidate_id=candidate_id))
            )
    return found


async def copies_of(connection: AsyncConnection, ids: Collection[UUID]) -> set[UUID]:
    """The subjects that took words straight from these."""
    found: set[UUID] = set()
    for chunk in in_chunks(ids):
        found.update(
            await connection.scalars(select(sources.c.subject_id).where(sources.c.source_id.in_(chunk)))
        )
    return found


async def erase(connection: AsyncConnection, ids: Collection[UUID]) -> tuple[set[UUID], Counter[str]]:
    """Erase these subjects and all that copied their words. Returns their ids, and how many changed, by table.

    A status moves first. That waits for whoever is writing under the subject and keeps out the rest, so
    the copies and the content that are found afterwards are all there will ever be.
    """
    reached: set[UUID] = set()
    changed: Counter[str] = Counter()
    wave = set(ids)
    while wave:
        for table in subject_tables():
            for chunk in in_chunks(wave):
                unerased = update(table).where(table.c.id.in_(chunk), table.c.status != "erased")
                changed[table.name] += (await connection.execute(unerased.values(status="erased"))).rowcount
        reached |= wave
        wave = await copies_of(connection, wave) - reached
    for table in content_tables():
        for chunk in in_chunks(reached):
            await connection.execute(delete(table).where(table.c.subject_id.in_(chunk)))
    return reached, +changed


async def erased_among(connection: AsyncConnection, ids: Collection[UUID]) -> set[UUID]:
    found: set[UUID] = set()
    for table in subject_tables():
        for chunk in in_chunks(ids):
            found.update(
                await connection.scalars(
                    select(table.c.id).where(table.c.id.in_(chunk)).filter_by(status="erased")
                )
            )
    return found


async def older_than(connection: AsyncConnection, table: Table, moment: datetime) -> list[UUID]:
    """Some of the subjects that were made before this moment and are not erased yet."""
    query = select(table.c.id).where(table.c.created_at < moment, table.c.status != "erased")
    return list(await connection.scalars(query.limit(_IDS_AT_ONCE)))

"""Finished calls, kept so that the same call is not paid for twice.

A reply quotes the answer, so it is the content of the subject that first asked, and is erased with it.
"""

from datetime import timedelta

from sqlalchemy import JSON, Column, String, delete, select

from app.db.base import Moment, content, now
from app.db.engine import OUTAGES, Database
from app.db.gathering import Gathered

cached_replies = content(
    "cached_replies",
    Column("key", String(64), primary_key=True),
    Column("reply", JSON, nullable=False),
    Column("created_at", Moment, nullable=False, index=True),
)


class DatabaseCache:
    """The reading side. `store.append` writes, in the transaction that finds the subject not erased."""

    def __init__(self, db: Database, days: float) -> None:
        self._db = db
        self._lifetime = timedelta(days=days)
        self._find = Gathered(self._find_all)

    async def get(self, key: str) -> str | None:
        try:
            return await self._find(key)
        except OUTAGES:  # The model can still be asked.
            return None

    async def _find_all(self, keys: list[str]) -> list[str | None]:
        query = select(cached_replies.c.key, cached_replies.c.reply).where(
            cached_replies.c.key.in_(keys), cached_replies.c.created_at > now() - self._lifetime
        )
        async with self._db.read() as connection:
            found = {row.key: row.reply for row in await connection.execute(query)}
        return [found.get(key) for key in keys]

    async def drop_expired(self) -> None:
        async with self._db.write() as connection:
            await connection.execute(
                delete(cached_replies).where(cached_replies.c.created_at <= now() - self._lifetime)
            )

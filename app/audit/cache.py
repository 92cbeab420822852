"""Finished calls, kept so that the same call is not paid for twice.

A reply quotes the answer, so it is the content of the subject that first asked, and is erased with it.
"""

from datetime import timedelta

from sqlalchemy import JSON, Column, String, delete, select

from app.db.base import Moment, content, now
from app.db.engine import Database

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

    async def get(self, key: str) -> str | None:
        query = select(cached_replies.c.reply).filter_by(key=key)
        async with self._db.read() as connection:
            reply: str | None = await connection.scalar(
                query.where(cached_replies.c.created_at > now() - self._lifetime)
            )
        return reply

    async def drop_expired(self) -> None:
        async with self._db.write() as connection:
            await connection.execute(
                delete(cached_replies).where(cached_replies.c.created_at <= now() - self._lifetime)
            )

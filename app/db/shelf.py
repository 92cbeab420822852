"""Work done on a question, kept so that no process does it again. It never holds an answer."""

from sqlalchemy import Column, String, Table, Text, select

from app.db.base import Moment, metadata, now
from app.db.engine import Database

question_work = Table(
    "question_work",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("value", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    info={"kind": "questions"},
)


class DatabaseShelf:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def get(self, key: str) -> str | None:
        async with self._db.read() as connection:
            value: str | None = await connection.scalar(select(question_work.c.value).filter_by(key=key))
        return value

    async def put(self, key: str, value: str) -> str:
        insert = self._db.insert(question_work).values(key=key, value=value, created_at=now())
        async with self._db.write() as connection:
            await connection.execute(insert.on_conflict_do_nothing())
        return await self.get(key) or value

"""Connections to Postgres or to a SQLite file."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import to_json
from sqlalchemy import URL, Table, event, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from app import logs
from app.errors import SetupError

T = TypeVar("T")

OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
"""What is raised while the database is away, busy or full."""

_DRIVERS = {
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "sqlite": "sqlite+aiosqlite",
}
_SQLITE_PRAGMAS = ("foreign_keys = ON", "secure_delete = ON")


def parse_url(text: str) -> URL:
    try:
        url = make_url(text)
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (exc.ArgumentError, ValueError, KeyError):
        raise SetupError(
            "JUDGE_DATABASE_URL must be postgresql://…, postgres://… or sqlite:///path."
        ) from None
    if url.get_backend_name() != "sqlite":
        return url
    if url.database in {None, "", ":memory:"}:
        raise SetupError("JUDGE_DATABASE_URL must name a file: a database in memory would lose every answer.")
    return url.set(database=str(Path(str(url.database)).expanduser()))


class Database:
    """Hold no transaction across a model call."""

    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = create_async_engine(
            self.url,
            hide_parameters=True,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=json.loads,
            pool_size=10,
            max_overflow=10,
            connect_args={"timeout": 30} if self.is_sqlite else {"connect_timeout": 10},
        )
        # Connections are not pinged: the queue's heartbeat meets an outage first, and that renews the whole pool.
        self._reader = (
            self.engine if self.is_sqlite else self.engine.execution_options(isolation_level="AUTOCOMMIT")
        )
        # SQLite has one writer. Queueing here is fair, and its own busy handler is not.
        self._one_writer: AbstractAsyncContextManager[Any] = (
            asyncio.Lock() if self.is_sqlite else nullcontext()
        )
        if self.is_sqlite:
            event.listen(self.engine.sync_engine, "connect", _set_up_sqlite)

    def read(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """Each statement sees what is committed by then. On Postgres that needs no BEGIN, which saves two trips."""
        return self._reader.connect()

    def stream(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """For reading through a server-side cursor, which needs a transaction."""
        return self.engine.connect()

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        """A transaction, committed when the block ends. They do not nest."""
        async with self._one_writer, self.engine.begin() as connection:
            if self.is_sqlite:
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    async def aclose(self) -> None:
        await self.engine.dispose()


def insert_new(connection: AsyncConnection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An insert that passes over rows whose key is taken."""
    insert = sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
    return insert.on_conflict_do_nothing()


async def through_outages(step: Callable[[], Awaitable[T]]) -> T:
    """Repeat a database step until the database is back. A verdict that was paid for is worth waiting with."""
    wait = 0.2
    while True:
        try:
            return await step()
        except OUTAGES:
            logs.log.warning("database_unavailable")
        await asyncio.sleep(wait)
        wait = min(2 * wait, 5)


def _set_up_sqlite(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in _SQLITE_PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()

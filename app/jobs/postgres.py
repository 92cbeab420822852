"""The queue on Postgres: Procrastinate.

A job that is run in place goes in as already taken, by a worker row that stands for this process. If the process
dies, it is a stalled job like any other. The SQL here relies on the schema that the migrations freeze.
"""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

import procrastinate
import psycopg
from procrastinate.worker import Worker
from pydantic_core import to_json
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    String,
    Uuid,
    column,
    delete,
    func,
    literal_column,
    select,
    table,
    text,
    update,
)
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.ext.asyncio import AsyncConnection

from app import logs
from app.db.base import Moment
from app.db.engine import Database
from app.jobs.queue import Job, Lane, Queue, Run

_TASK = "finish"
_POLL_SECONDS = 0.5
_RESTART_SECONDS = 1
_FORGOTTEN_AFTER = 86_400

_jobs = table(
    "procrastinate_jobs",
    column("queue_name", String),
    column("args", JSONB),
    column("status"),
    column("scheduled_at", Moment),
    column("worker_id", BigInteger),
)
_workers = table("procrastinate_workers", column("id", BigInteger), column("last_heartbeat", Moment))
_TODO: ColumnElement[str] = literal_column("'todo'")
_DOING: ColumnElement[str] = literal_column("'doing'")
# One statement for any number of jobs. A holder that has been pruned reads as null, and so as stalled.
_ADD = text(f"""
    INSERT INTO procrastinate_jobs (queue_name, task_name, args, status, scheduled_at, worker_id)
    SELECT job ->> 'lane', '{_TASK}', job, CAST(:status AS procrastinate_job_status), now() + :delay,
        (SELECT id FROM procrastinate_workers WHERE id = :holder)
    FROM jsonb_array_elements(CAST(:jobs AS jsonb)) AS job
""")


class PostgresQueue(Queue):
    def __init__(self, db: Database, takeover_seconds: float) -> None:
        self._conninfo = db.url.set(drivername="postgresql")
        self._silence = timedelta(seconds=takeover_seconds)
        self._holder = 0
        self._workers: dict[Lane, Worker] = {}
        self._stopped = False
        self._jobs, self._lane, self._due = _jobs, _jobs.c.queue_name, _jobs.c.scheduled_at
        self._kind, self._subject = _jobs.c.args["kind"].astext, _jobs.c.args["id"].astext.cast(Uuid)
        self._unfinished, self._free = _jobs.c.status.in_([_TODO, _DOING]), _jobs.c.status == _TODO
        self._freed = {"status": _TODO, "worker_id": None}

    @property
    def _held_in_place(self) -> ColumnElement[bool]:
        return (_jobs.c.status == _DOING) & (_jobs.c.worker_id == self._holder)

    @property
    def _abandoned(self) -> ColumnElement[bool]:
        """Procrastinate's own test for a stalled job. As one statement, two processes cannot both act on it."""
        alive = select(_workers.c.id).where(_workers.c.last_heartbeat >= func.now() - self._silence)
        return (_jobs.c.status == _DOING) & ~alive.where(_workers.c.id == _jobs.c.worker_id).exists()

    async def add(
        self, connection: AsyncConnection, added: Collection[Job], /, *, held: bool, delay: float
    ) -> None:
        await connection.execute(
            _ADD,
            {
                "jobs": to_json(list(added)).decode(),
                "status": "doing" if held else "todo",
                "holder": self._holder if held else 0,
                "delay": timedelta(seconds=delay),
            },
        )

    async def beat(self, connection: AsyncConnection) -> None:
        renewed = update(_workers).where(_workers.c.id == self._holder).values(last_heartbeat=func.now())
        if not (await connection.execute(renewed)).rowcount:
            self._holder = (
                await connection.execute(select(func.procrastinate_register_worker_v1()))
            ).scalar_one()

    async def leave(self, connection: AsyncConnection) -> None:
        await super().leave(connection)
        await connection.execute(delete(_workers).where(_workers.c.id == self._holder))

    async def work(self, concurrency: dict[Lane, int], run: Run) -> None:
        while not self._stopped:
            with _noting_outages():
                async with self._app(run).open_async() as app:
                    await asyncio.gather(*(self._work(app, lane, most) for lane, most in concurrency.items()))

    def stop(self) -> None:
        self._stopped = True
        for worker in self._workers.values():
            worker.stop()

    async def _work(self, app: procrastinate.App, lane: Lane, most: int) -> None:
        """A Procrastinate worker stops when the database goes away, so it is started again."""
        while not self._stopped:
            self._workers[lane] = Worker(
                app,
                queues=[lane],
                concurrency=most,
                delete_jobs="always",
                install_signal_handlers=False,
                # Listening takes a connection, and only live answers cannot wait for the next poll.
                listen_notify=lane == "live",
                fetch_job_polling_interval=_POLL_SECONDS,
                update_heartbeat_interval=self._silence.total_seconds() / 5,
                stalled_worker_timeout=_FORGOTTEN_AFTER,
            )
            with _noting_outages():
                await self._workers[lane].run()
            await asyncio.sleep(0 if self._stopped else _RESTART_SECONDS)

    def _app(self, run: Run) -> procrastinate.App:
        url = self._conninfo
        connector = procrastinate.PsycopgConnector(
            kwargs=url.translate_connect_args(username="user", database="dbname") | dict(url.query),
            min_size=1,
            max_size=4,
            timeout=5,
        )
        app = procrastinate.App(connector=connector)

        @app.task(name=_TASK)
        async def finish(kind: str, id: str, lane: Lane, round: int) -> None:
            await run(Job(kind, UUID(id), lane, round))

        return app


@contextmanager
def _noting_outages() -> Iterator[None]:
    try:
        yield
    except (procrastinate.exceptions.ConnectorException, psycopg.Error) as error:
        logs.log.warning("database_unavailable", error=type(error).__qualname__)

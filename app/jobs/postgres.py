"""The queue on Postgres: Procrastinate.

A job that is run in place goes in as already taken, by a worker row that stands for this process. If the process
dies, it is a stalled job like any other. The SQL here relies on the schema that the migrations freeze.
"""

import asyncio
from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

import procrastinate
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

    async def work(self, lane: Lane, most: int, run: Run) -> None:
        """A Procrastinate worker stops when the database goes away, so it is started again."""
        task = asyncio.current_task()
        while task and not task.cancelling():
            try:
                async with self._app(run).open_async() as app:
                    await app.run_worker_async(
                        queues=[lane],
                        concurrency=most,
                        delete_jobs="always",
                        install_signal_handlers=False,
                        fetch_job_polling_interval=_POLL_SECONDS,
                        update_heartbeat_interval=self._silence.total_seconds() / 5,
                        stalled_worker_timeout=_FORGOTTEN_AFTER,
                    )
            except Exception as error:
                logs.log.warning("worker_stopped", lane=lane, error=type(error).__qualname__)
            await asyncio.sleep(0 if task.cancelling() else _RESTART_SECONDS)

    def _app(self, run: Run) -> procrastinate.App:
        url = self._conninfo
        connector = procrastinate.PsycopgConnector(
            kwargs=url.translate_connect_args(username="user", database="dbname") | dict(url.query),
            min_size=1,
            max_size=2,
            timeout=5,
        )
        app = procrastinate.App(connector=connector)

        @app.task(name=_TASK)
        async def finish(kind: str, id: str, lane: Lane, round: int) -> None:
            await run(Job(kind, UUID(id), lane, round))

        return app

"""The queue on SQLite: a table of jobs, each leased to the process that runs it."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from functools import partial
from uuid import uuid4

from sqlalchemy import (
    Column,
    ColumnElement,
    Index,
    Integer,
    String,
    Uuid,
    delete,
    insert,
    select,
    true,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.base import Moment, bookkeeping, now
from app.db.engine import Database, through_outages
from app.jobs.queue import Job, Lane, Queue, Run

jobs = bookkeeping(
    "leased_jobs",
    Column("id", Integer, primary_key=True),
    Column("kind", String(32), nullable=False),
    Column("subject_id", Uuid, nullable=False, index=True),
    Column("lane", String(32), nullable=False),
    Column("round", Integer, nullable=False),
    Column("due", Moment, nullable=False),
    Column("holder", Uuid),
    Column("held_until", Moment),
    Index("ix_leased_jobs_holder", "holder", "lane", "due"),
)

_POLL_SECONDS = 0.5


class LeaseQueue(Queue):
    def __init__(self, db: Database, takeover_seconds: float) -> None:
        self._db, self._lease = db, timedelta(seconds=takeover_seconds)
        # As on Postgres, a process's workers hold their jobs under a name of their own.
        self._in_place, self._worker = uuid4(), uuid4()
        self._stirred: dict[Lane, asyncio.Event] = {}
        self._done: list[int] = []
        self._stopped = False
        self._jobs, self._kind, self._subject = jobs, jobs.c.kind, jobs.c.subject_id
        self._lane, self._due = jobs.c.lane, jobs.c.due
        self._unfinished, self._free, self._freed = true(), jobs.c.holder.is_(None), {"holder": None}

    @property
    def _held_in_place(self) -> ColumnElement[bool]:
        return jobs.c.holder == self._in_place

    @property
    def _abandoned(self) -> ColumnElement[bool]:
        return jobs.c.holder.is_not(None) & (jobs.c.held_until < now())

    async def add(
        self, connection: AsyncConnection, added: Collection[Job], /, *, held: bool, delay: float
    ) -> None:
        terms = {
            "due": now() + timedelta(seconds=delay),
            "holder": self._in_place if held else None,
            "held_until": now() + self._lease,
        }
        rows = [
            {"kind": job.kind, "subject_id": job.id, "lane": job.lane, "round": job.round} | terms
            for job in added
        ]
        await connection.execute(insert(jobs), rows)
        for lane in () if held else {job.lane for job in added} & self._stirred.keys():
            # The worker's claim needs the write lock, so it comes after this transaction.
            self._stirred[lane].set()

    async def beat(self, connection: AsyncConnection) -> None:
        own = jobs.c.holder.in_([self._in_place, self._worker])
        await connection.execute(update(jobs).where(own).values(held_until=now() + self._lease))

    async def leave(self, connection: AsyncConnection) -> None:
        await super().leave(connection)
        await self._remove_done(connection)
        await connection.execute(update(jobs).filter_by(holder=self._worker).values(self._freed))

    async def work(self, concurrency: dict[Lane, int], run: Run) -> None:
        await asyncio.gather(*(self._work(lane, most, run) for lane, most in concurrency.items()))

    def stop(self) -> None:
        self._stopped = True
        for stirred in self._stirred.values():
            stirred.set()

    async def _work(self, lane: Lane, most: int, run: Run) -> None:
        stirred = self._stirred[lane] = asyncio.Event()
        running: set[asyncio.Task[None]] = set()

        async def run_one(number: int, job: Job) -> None:
            await run(job)
            self._done.append(number)

        try:
            while not self._stopped:
                stirred.clear()
                for number, job in await through_outages(partial(self._claim, lane, most - len(running))):
                    running.add(task := asyncio.create_task(run_one(number, job)))
                    task.add_done_callback(running.discard)
                    task.add_done_callback(lambda _: stirred.set())
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await stirred.wait()
        finally:
            await asyncio.gather(*running, return_exceptions=True)

    async def _claim(self, lane: Lane, count: int) -> list[tuple[int, Job]]:
        due = select(jobs.c.id).where(self._free, jobs.c.lane == lane, jobs.c.due <= now())
        claim = update(jobs).where(jobs.c.id.in_(due.order_by(jobs.c.due, jobs.c.id).limit(count)))
        async with self._db.write() as connection:
            await self._remove_done(connection)
            rows = await connection.execute(
                claim.values(holder=self._worker, held_until=now() + self._lease).returning(jobs)
            )
            return [(row.id, Job(row.kind, row.subject_id, lane, row.round)) for row in rows]

    async def _remove_done(self, connection: AsyncConnection) -> None:
        done, self._done = self._done, []
        if done:
            await connection.execute(delete(jobs).where(jobs.c.id.in_(done)))

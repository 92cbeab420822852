"""Keeps the queue true: this process's signs of life, the jobs of the dead, and the size of the backlog."""

import asyncio
import time
from collections import Counter
from collections.abc import Collection
from uuid import UUID

from sqlalchemy import Table
from sqlalchemy.ext.asyncio import AsyncConnection

from app import logs
from app.db.base import metadata
from app.db.engine import OUTAGES, Database
from app.jobs.queue import Backlog, Job, Lane, Queue

_BEATS = 10
"""In the time after which a silent process counts as dead."""
_SWEEP_SECONDS = 60


class Keeper:
    def __init__(
        self, db: Database, queue: Queue, running: Collection[UUID], takeover_seconds: float
    ) -> None:
        self._db, self._queue, self._running, self._takeover_seconds = db, queue, running, takeover_seconds
        self._idle = Counter[UUID]()
        self._added = Counter[Lane]()
        self._settled_at = 0.0
        self.backlog: dict[str, Backlog] = {}
        """Of all processes together, as of the last beat."""

    def depth(self, lane: Lane) -> int:
        return self.backlog.get(lane, Backlog()).depth + self._added[lane]

    async def add(
        self, connection: AsyncConnection, jobs: Collection[Job], *, held: bool, delay: float = 0
    ) -> None:
        if jobs:
            await self._queue.add(connection, jobs, held=held, delay=delay)
            self._added.update(job.lane for job in jobs)

    async def beat(self) -> None:
        async with self._db.write() as connection:
            await self._queue.beat(connection)
            await self._release_unstarted(connection, await self._tidy(connection))
            counted = self._added.copy()
            self.backlog = await self._queue.backlog(connection)
            self._added -= counted

    async def keep_beating(self) -> None:
        while True:
            await asyncio.sleep(self._takeover_seconds / _BEATS)
            try:
                await self.beat()
            except OUTAGES:
                self._note_outage()

    async def keep_sweeping(self, tables: Collection[Table]) -> None:
        swept_at = -float(_SWEEP_SECONDS)
        while True:
            try:
                await self._take_over()
                if time.monotonic() - swept_at >= _SWEEP_SECONDS:
                    await self._adopt(tables)
                    swept_at = time.monotonic()
            except OUTAGES:
                self._note_outage()
            await asyncio.sleep(self._takeover_seconds / _BEATS)

    async def leave(self) -> None:
        async with self._db.write() as connection:
            await self._tidy(connection)
            await self._queue.leave(connection)

    def _note_outage(self) -> None:
        """Nobody could beat, so nobody counts as dead until all have had time to."""
        logs.log.warning("database_unavailable")
        self._settled_at = time.monotonic() + self._takeover_seconds

    async def _tidy(self, connection: AsyncConnection) -> Collection[UUID]:
        """Remove the jobs that were finished in place, which is cheaper here than one by one. Returns the rest."""
        held = await self._queue.held(connection)
        for kind in set(held.values()):
            await self._queue.drop_ended(connection, metadata.tables[kind])
        return held

    async def _release_unstarted(self, connection: AsyncConnection, held: Collection[UUID]) -> None:
        """A commit can succeed though its request saw it fail, and then nothing here runs the job."""
        self._idle = Counter({each: self._idle[each] + 1 for each in held if each not in self._running})
        if unstarted := [each for each, beats in self._idle.items() if beats >= _BEATS]:
            await self._queue.release(connection, unstarted)

    async def _take_over(self) -> None:
        if time.monotonic() >= self._settled_at:
            async with self._db.write() as connection:
                await self._queue.beat(connection)
                if count := await self._queue.take_over(connection):
                    logs.log.warning("jobs_taken_over", count=count)

    async def _adopt(self, tables: Collection[Table]) -> None:
        async with self._db.write() as connection:
            for table in tables:
                await self._queue.drop_ended(connection, table, free=True)
                jobless = await self._queue.jobless(connection, table)
                await self.add(connection, [Job(table.name, each) for each in jobless], held=False)

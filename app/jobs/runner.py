"""Runs accepted work, in place or from the queue, and lets requests wait for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import suppress
from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy import Table
from sqlalchemy.ext.asyncio import AsyncConnection

from app import logs
from app.db.base import metadata
from app.db.engine import OUTAGES, Database, through_outages
from app.errors import UnavailableError
from app.jobs.keeper import Keeper
from app.jobs.leases import LeaseQueue
from app.jobs.queue import Job, Lane, Queue
from app.settings import Settings

T = TypeVar("T")
Work = Coroutine[Any, Any, None]

_POLL_SECONDS = 0.25
_LEAVE_SECONDS = 3
_COME_BACK_SECONDS: dict[Lane, int] = {"live": 5, "batch": 60}


class Runner:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._queue = _queue_on(db, settings.takeover_seconds)
        self._jobs: dict[UUID, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._handlers: dict[str, Callable[[Job], Work]] = {}
        self._workers: set[asyncio.Task[None]] = set()
        self._closing = False
        self.keeper = Keeper(db, self._queue, self._jobs.keys(), settings.takeover_seconds)

    @property
    def running(self) -> Collection[UUID]:
        """The subjects that this process is working on."""
        return self._jobs.keys()

    async def open(self) -> None:
        await self.keeper.beat()
        self.spawn(self.keeper.keep_beating())

    def spawn(self, work: Work) -> asyncio.Task[None]:
        """Run until done or until the runner closes, whatever becomes of the request that asked."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    def every(self, seconds: float, step: Callable[[], Awaitable[object]]) -> None:
        async def repeat() -> None:
            while True:
                await through_outages(step)
                await asyncio.sleep(seconds)

        self.spawn(repeat())

    def admit(self, lane: Lane, count: int = 1) -> None:
        """Refuse work that would make the backlog longer than it may be."""
        limit = self._settings.max_live_backlog if lane == "live" else self._settings.max_batch_backlog
        if count and self.keeper.depth(lane) + count > limit:
            raise UnavailableError(
                f"The {lane} backlog is at its limit of {limit}. Nothing was stored; send it again later.",
                code="backlog_full",
                retry_after=_COME_BACK_SECONDS[lane],
            )

    async def enqueue(self, connection: AsyncConnection, jobs: Collection[Job], delay: float = 0) -> None:
        """For any worker, in the transaction that makes the subjects pending."""
        await self.keeper.add(connection, jobs, held=False, delay=delay)

    async def hold(self, connection: AsyncConnection, table: Table, *ids: UUID) -> None:
        """Likewise, for this process, which calls `start` after the commit. Others take over if it dies."""
        await self.keeper.add(connection, [Job(table.name, each) for each in ids], held=True)

    async def drop_ended(self, connection: AsyncConnection, table: Table) -> None:
        """Clear the queue of subjects that were ended before their turn."""
        await self._queue.drop_ended(connection, table, free=True)

    def start(self, subject_id: UUID, work: Callable[[], Work]) -> asyncio.Task[None]:
        task = self._jobs[subject_id] = self.spawn(work())
        task.add_done_callback(lambda _: self._jobs.get(subject_id) is task and self._jobs.pop(subject_id))
        return task

    def cancel(self, subject_id: UUID) -> None:
        if task := self._jobs.get(subject_id):
            task.cancel()

    async def wait(
        self, subject_id: UUID, seconds: float, read: Callable[[], Awaitable[T]], pending: Callable[[T], bool]
    ) -> T:
        """What `read` gives once it is no longer pending, or when the time is up."""
        deadline = time.monotonic() + seconds
        while True:
            if seconds and (task := self._jobs.get(subject_id)):
                await asyncio.wait([task], timeout=deadline - time.monotonic())
            value = await read()
            left = deadline - time.monotonic()
            if left <= 0 or not pending(value):
                return value
            await asyncio.sleep(min(_POLL_SECONDS, left))

    def handle(self, table: Table, handler: Callable[[Job], Work]) -> None:
        """Say how a subject of this table is finished. The handler passes over one that is not pending."""
        self._handlers[table.name] = handler

    def work(self, concurrency: dict[Lane, int]) -> None:
        """Take jobs from these lanes, so many at once, and take over what dead processes held."""
        self._workers = {self.spawn(self._queue.work(concurrency, self._run))}
        self.spawn(self.keeper.keep_sweeping([metadata.tables[name] for name in self._handlers]))

    async def aclose(self) -> None:
        """Take no more jobs, let those that are running end for a time, and hand the rest on."""
        self._closing = True
        self._queue.stop()
        if self._jobs:
            await asyncio.wait(self._jobs.values(), timeout=self._settings.drain_seconds)
        await _cancel(self._tasks - self._workers)
        if self._workers:
            await asyncio.wait(self._workers, timeout=_LEAVE_SECONDS)
        await _cancel(set(self._tasks))
        with suppress(TimeoutError, *OUTAGES):  # Then the jobs are taken over as a dead process's are.
            async with asyncio.timeout(_LEAVE_SECONDS):
                await self.keeper.leave()

    async def _run(self, job: Job) -> None:
        # After a stall, a process can be handed a job that it is still running.
        while earlier := self._jobs.get(job.id):
            await asyncio.wait([earlier])
        if not self._closing:
            await asyncio.wait([task := self.start(job.id, lambda: self._handlers[job.kind](job))])
            if not (task.cancelled() and self._closing):
                return
        with suppress(*OUTAGES):  # Then the sweep finds the subject.
            async with self._db.write() as connection:
                await self.enqueue(connection, [job])

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logs.crash("job_crashed", error)


async def _cancel(tasks: set[asyncio.Task[None]]) -> None:
    """Again and again, since the database driver can swallow a cancellation that comes with a reply."""
    while tasks:
        for task in tasks:
            task.cancel()
        _, tasks = await asyncio.wait(tasks, timeout=1)


def _queue_on(db: Database, takeover_seconds: float) -> Queue:
    if db.is_sqlite:
        return LeaseQueue(db, takeover_seconds)
    from app.jobs.postgres import PostgresQueue

    return PostgresQueue(db, takeover_seconds)

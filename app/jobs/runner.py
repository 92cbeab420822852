"""Runs accepted work in this process, and lets requests wait for it.

The database is the queue: whatever is `pending` there is still to do. Two processes may both run one subject,
and the store lets only the first of them finish it.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy import Table
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from app import logs
from app.db import subjects
from app.db.base import now
from app.db.engine import OUTAGES, Database

T = TypeVar("T")
Job = Callable[[], Coroutine[Any, Any, None]]

_POLL_SECONDS = 0.25
_SWEEP_SECONDS = 60
_ABANDONED_AFTER = timedelta(minutes=10)
_RESUMED_AT_ONCE = 64


class Runner:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._jobs: dict[UUID, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def running(self) -> Collection[UUID]:
        """The subjects that this process is working on."""
        return self._jobs.keys()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run until done or until the runner closes, whatever becomes of the request that asked."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    def start(self, subject_id: UUID, job: Job) -> asyncio.Task[None]:
        task = self._jobs[subject_id] = self.spawn(job())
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

    def recover(self, table: Table, resume: Callable[[UUID], Coroutine[Any, Any, None]]) -> None:
        """Finish all that is pending now, and from then on whatever another process leaves behind."""
        self.spawn(self._sweep(now(), table, resume))

    async def aclose(self) -> None:
        """Stop. Unfinished work stays pending for the next start."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _sweep(
        self, started: datetime, table: Table, resume: Callable[[UUID], Coroutine[Any, Any, None]]
    ) -> None:
        async def pending() -> Sequence[UUID]:
            async with self._db.read() as connection:
                return await subjects.pending_before(
                    connection, table, max(started, now() - _ABANDONED_AFTER)
                )

        slots = asyncio.Semaphore(_RESUMED_AT_ONCE)
        while True:
            for subject_id in await through_outages(pending):
                if subject_id not in self._jobs:
                    await slots.acquire()
                    self.start(subject_id, partial(resume, subject_id)).add_done_callback(
                        lambda _: slots.release()
                    )
            await asyncio.sleep(_SWEEP_SECONDS)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logs.crash("job_crashed", error)


async def through_outages(step: Callable[[], Awaitable[T]]) -> T:
    """Repeat a database step until the database is back. A verdict that was paid for is worth waiting with."""
    async for attempt in AsyncRetrying(
        retry=retry_if_exception_type(OUTAGES),
        wait=wait_exponential(0.2, max=5),
        before_sleep=lambda _: logs.log.warning("database_unavailable"),
    ):
        with attempt:
            return await step()
    raise AssertionError("retries have no end")

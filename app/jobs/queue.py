"""What the two queues have in common.

A job names a pending subject and holds nothing else. It is added in the transaction that makes the subject
pending. Running it twice does no harm, since only the first to finish can move the subject's status.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Table, TableClause, delete, exists, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

Lane = str
SHARED_LANES = ("live", "batch", "chores")
"""Each has workers of its own, so a live answer never waits for a batch's rows or a slow webhook.

A command that must judge with its own settings uses a lane that nobody else works.
"""


@dataclass(frozen=True)
class Job:
    kind: str
    """The name of the subject's table."""
    id: UUID
    lane: Lane = "live"
    round: int = 0
    """How often the subject has been put off."""


Run = Callable[[Job], Awaitable[None]]


class Backlog(NamedTuple):
    """The jobs in one lane, those being run included."""

    depth: int = 0
    oldest: datetime | None = None


class Queue(ABC):
    """A job is free, or is held by a process for as long as that shows signs of life."""

    _jobs: TableClause
    _kind: ColumnElement[str]
    _subject: ColumnElement[UUID]
    _lane: ColumnElement[str]
    _due: ColumnElement[datetime]
    _unfinished: ColumnElement[bool]
    _free: ColumnElement[bool]
    _freed: dict[str, Any]

    @property
    @abstractmethod
    def _held_in_place(self) -> ColumnElement[bool]:
        """True of the jobs that this process holds and must itself remove."""

    @property
    @abstractmethod
    def _abandoned(self) -> ColumnElement[bool]:
        """True of the jobs whose holder has fallen silent."""

    @abstractmethod
    async def add(
        self, connection: AsyncConnection, added: Collection[Job], /, *, held: bool, delay: float
    ) -> None: ...

    @abstractmethod
    async def beat(self, connection: AsyncConnection) -> None:
        """Show that this process lives."""

    @abstractmethod
    async def work(self, concurrency: dict[Lane, int], run: Run) -> None:
        """Run the free jobs of these lanes, so many at once."""

    @abstractmethod
    def stop(self) -> None:
        """Take no more jobs. `work` ends when those that were taken have."""

    async def leave(self, connection: AsyncConnection) -> None:
        """Hand on what this process holds."""
        await connection.execute(update(self._jobs).where(self._held_in_place).values(self._freed))

    async def take_over(self, connection: AsyncConnection) -> int:
        return (
            await connection.execute(update(self._jobs).where(self._abandoned).values(self._freed))
        ).rowcount

    async def held(self, connection: AsyncConnection) -> dict[UUID, str]:
        """The kind of each subject that this process holds."""
        rows = await connection.execute(select(self._subject, self._kind).where(self._held_in_place))
        return {row[0]: row[1] for row in rows}

    async def release(self, connection: AsyncConnection, ids: Collection[UUID]) -> None:
        chosen = update(self._jobs).where(self._held_in_place, self._subject.in_(ids))
        await connection.execute(chosen.values(self._freed))

    async def drop_ended(self, connection: AsyncConnection, table: Table, *, free: bool = False) -> None:
        """Remove the held, or the free, jobs of subjects that are no longer pending."""
        status = select(table.c.status).where(table.c.id == self._subject).scalar_subquery()
        whose = self._free if free else self._held_in_place
        await connection.execute(
            delete(self._jobs).where(whose, self._kind == table.name, status != "pending")
        )

    async def jobless(self, connection: AsyncConnection, table: Table) -> list[UUID]:
        """Pending subjects with no job, such as those of a release that had no queue."""
        has_job = exists().where(self._subject == table.c.id, self._unfinished)
        return list(await connection.scalars(select(table.c.id).where(table.c.status == "pending", ~has_job)))

    async def backlog(self, connection: AsyncConnection) -> dict[str, Backlog]:
        query = (
            select(self._lane, func.count(), func.min(self._due)).where(self._unfinished).group_by(self._lane)
        )
        return {lane: Backlog(depth, oldest) for lane, depth, oldest in await connection.execute(query)}
